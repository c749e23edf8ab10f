/** Reads `--name value` or `--name=value`. Roles take their few flags this way, since a hook must never refuse one. */
export function flagValue(args: string[], name: string): string | undefined {
  const at = args.indexOf(`--${name}`);
  return at >= 0 ? args[at + 1] : args.find((arg) => arg.startsWith(`--${name}=`))?.slice(name.length + 3);
}
