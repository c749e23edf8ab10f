import { deferCompiling } from "../core/base/start-up.ts";
import { runHook } from "./hook/main.ts";

type LoadRole = () => Promise<{ main(args: string[]): Promise<void> }>;

/** The other roles are imported only when chosen, since loading is most of what a hook costs. */
export const ROLES: Record<string, LoadRole> = {
  guard: async () => ({ main: (args) => runHook("guard", args) }),
  hook: async () => ({ main: (args) => runHook("hook", args) }),
  mcp() {
    deferCompiling();
    return import("./mcp/main.ts");
  },
  service: () => import("./service/main.ts"),
  indexer: () => import("./service/indexer.ts"),
};

const loadCli: LoadRole = () => {
  deferCompiling();
  return import("./cli/main.ts");
};

const loadBare: LoadRole = async () => {
  const payload = await (await import("./hook/bare.ts")).payloadOnStdin();
  const role = payload && /"tool_name"/.test(payload) ? "guard" : "hook";
  return payload ? { main: (args) => runHook(role, args, payload) } : loadCli();
};

const asksForHelp = (arg: string): boolean => arg === "--help" || arg === "-h";

/** A role's arguments are flags with values. A verb belongs to the CLI: `rutter service stop`. */
function isForCli(arg: string, index: number, args: string[]): boolean {
  if (arg.startsWith("-")) return asksForHelp(arg) || arg === "--json";
  const before = args[index - 1] ?? "";
  return !before.startsWith("--") || before.includes("=");
}

const roleNamed = (name: string): LoadRole | undefined => (Object.hasOwn(ROLES, name) ? ROLES[name] : undefined);

export function chooseRole(argv0: string, args: string[]): { load: LoadRole; args: string[] } {
  const linkName = argv0.slice(argv0.lastIndexOf("/") + 1).replace("rutter-", "");
  const linked = roleNamed(linkName);
  // A link keeps its role whatever else it is given, since a hook must never fail on its arguments.
  if (linked) return args.some(asksForHelp) ? { load: loadCli, args: [linkName, "--help"] } : { load: linked, args };
  if (args.length === 0) return { load: loadBare, args };
  // Only Rutter itself calls this one, so it has no link.
  if (args[0] === "run-script") return { load: () => import("./hook/script.ts"), args: args.slice(1) };
  const named = roleNamed(args[0] ?? "");
  const rest = args.slice(1);
  return named && !rest.some(isForCli) ? { load: named, args: rest } : { load: loadCli, args };
}
