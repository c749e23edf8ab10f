// What `rutter --help` prints: one screen, grouped by job.

interface Job {
  title: string;
  commands: string[];
  example: string;
  effect: string;
}

export const JOBS: Job[] = [
  {
    title: "Get started",
    commands: ["install", "status", "dashboard", "doctor", "demo"],
    example: "install --components all",
    effect: "Wire Rutter into this project's agents",
  },
  {
    title: "Remember what was learned",
    commands: ["memory"],
    example: "memory search tests hang",
    effect: "Find what earlier sessions found out",
  },
  {
    title: "Search code and documents",
    commands: ["knowledge", "structure"],
    example: "structure parseConfig",
    effect: "Show a definition, its callers and calls",
  },
  {
    title: "Prevent accidents, and undo them",
    commands: ["guard", "rules", "scan", "undo"],
    example: "undo restore last",
    effect: "Bring back work that an agent destroyed",
  },
  {
    title: "Show what was checked",
    commands: ["check", "report", "preflight", "claim"],
    example: "check --changed",
    effect: "Run the checks that your edits call for",
  },
  {
    title: "Share work among agents",
    commands: ["task", "control", "loop"],
    example: "task claim --next --worktree",
    effect: "Take a task, in a worktree of its own",
  },
  {
    title: "Look after it",
    commands: ["backup", "restore", "trust", "uninstall"],
    example: "backup",
    effect: "Copy all that cannot be rebuilt",
  },
];

const width = Math.max(...JOBS.map(({ example }) => example.length)) + 2;

export const OVERVIEW = [
  "Rutter gives coding agents memory, search, guards, evidence and parallel work.",
  "",
  ...JOBS.flatMap(({ title, commands, example, effect }) => [
    `${title}: ${commands.join(", ")}`,
    `  rutter ${example.padEnd(width)}${effect}`,
  ]),
  "",
  "`rutter COMMAND --help` explains a command, and `rutter --help --all` lists all.",
  "Every command takes --project DIR and --json. In a project, `rutter` by itself",
  "shows the status.",
].join("\n");
