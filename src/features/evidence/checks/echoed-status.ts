const ECHOED_STATUS = /[;\n][ \t]*echo[ \t]+("?)([\w =:#-]*)\$\?([\w =:#-]*)\1\s*$/;

/** A command that ends as `; echo "exit: $?"` does is the command before that, which tells its own exit code. */
export function withoutEcho(whole: string): { command: string; exitCodeIn?(output: string): number | undefined } {
  const [echo, , lead = "", rest = ""] = ECHOED_STATUS.exec(whole) ?? [];
  if (!echo) return { command: whole };
  const line = new RegExp(`^${RegExp.escape(lead)}(\\d+)${RegExp.escape(rest.trimEnd())}\\s*$`, "gm");
  return {
    command: whole.slice(0, -echo.length),
    exitCodeIn(output) {
      const codes = [...output.matchAll(line)];
      return codes.length === 1 ? Number(codes[0]?.[1]) : undefined;
    },
  };
}
