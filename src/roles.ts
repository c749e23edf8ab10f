type LoadRole = () => Promise<{ main(args: string[]): Promise<void> }>;

/** Each role is imported only when chosen, since loading is most of what a hook costs. */
export const ROLES: Record<string, LoadRole> = {
  guard: () => import("./hook/guard.ts"),
  hook: () => import("./hook/main.ts"),
  mcp: () => import("./mcp/main.ts"),
  service: () => import("./service/main.ts"),
  indexer: () => import("./service/indexer.ts"),
};

const loadCli: LoadRole = () => import("./cli/main.ts");

/** A role's arguments are flags with values. A verb or a call for help belongs to the CLI: `rutter service stop`. */
function isForCli(arg: string, index: number, args: string[]): boolean {
  if (arg.startsWith("-")) return arg === "--help" || arg === "-h" || arg === "--json";
  const before = args[index - 1] ?? "";
  return !before.startsWith("--") || before.includes("=");
}

export function chooseRole(argv0: string, args: string[]): { load: LoadRole; args: string[] } {
  const linked = argv0.slice(argv0.lastIndexOf("/") + 1).replace("rutter-", "");
  const [name = "", ...rest] = Object.hasOwn(ROLES, linked) ? [linked, ...args] : args;
  const role = Object.hasOwn(ROLES, name) ? ROLES[name] : undefined;
  if (!role) return { load: loadCli, args };
  return rest.some(isForCli) ? { load: loadCli, args: [name, ...rest] } : { load: role, args: rest };
}
