const ECHOED_STATUS = /[;\n][ \t]*echo[ \t]+("?)([\w =:#-]*)\$(\?|\{PIPESTATUS\[0\]\})([\w =:#-]*)\1\s*$/;
const QUOTED = /'[^']*'|"[^"]*"/g;
/** Its only pipes are those at its end, and lead to filters. */
const ONE_PIPELINE = /^[^|]*(?:\| *(?:tail|head|grep|tee)\b[\w ./=+-]*)+$/;

/** A command that ends as `; echo "exit: $?"` does is the command before that, which tells its own exit code. */
export function withoutEcho(whole: string): { command: string; exitCodeIn?(output: string): number | undefined } {
  const [echo, , lead = "", status, rest = ""] = ECHOED_STATUS.exec(whole) ?? [];
  if (!echo) return { command: whole };
  const command = whole.slice(0, -echo.length);
  if (status !== "?" && !ONE_PIPELINE.test(command.replace(QUOTED, ""))) return { command: whole };
  const line = new RegExp(`^${RegExp.escape(lead)}(\\d+)${RegExp.escape(rest.trimEnd())}\\s*$`, "gm");
  return {
    // Both make the code that of the pipeline's first program.
    command: status === "?" ? command : `set -o pipefail; ${command}`,
    exitCodeIn(output) {
      const codes = [...output.matchAll(line)];
      return codes.length === 1 ? Number(codes[0]?.[1]) : undefined;
    },
  };
}
