// What a command would do, as far as its text tells. Nothing here is ever run.

/** Stands for text that only running the command would give. No real argument can hold it. */
export const UNKNOWN = "\0";
/** Unknown text that came from the network. */
export const DOWNLOADED = "\0\x01\0";

/** Where a text came from: a run's output, a file, or the variable of this name that the shell started with. */
export type Source = Run | Read | string;

export const isRead = (source: Source | undefined): source is Read => typeof source === "object" && "by" in source;

/** What flows through a pipe, a redirection or a substitution. */
export interface Stream {
  text: string;
  /** Text in the command itself, files' contents perhaps filtered, or some program's own output. */
  origin: "nothing" | "typed" | "file" | "program";
  from?: Source[];
}

export const NOTHING: Stream = { text: "", origin: "nothing" };
export const typed = (text: string): Stream => ({ text, origin: "typed" });
export const printed = (text = UNKNOWN): Stream => ({ text, origin: "program" });

const ORIGINS: Stream["origin"][] = ["nothing", "typed", "file", "program"];

export function joined(a: Stream, b: Stream): Stream {
  const from = a.from && b.from ? a.from.concat(b.from) : (a.from ?? b.from);
  if (a.origin === "nothing") return { ...b, from };
  const origin = ORIGINS.indexOf(a.origin) > ORIGINS.indexOf(b.origin) ? a.origin : b.origin;
  return { text: a.text + b.text, origin, from };
}

export interface Run {
  /** Without its folder. Wrappers such as sudo are runs too, before what they wrap. */
  program: string;
  /** As it was written, where that has a folder. */
  path?: string;
  args: string[];
  cwd: string;
  input: string;
  /** What went into its arguments, and what it reads from its input and from files. */
  argsFrom?: Source[];
  inputFrom?: Source[];
  /** Its output is not taken up by a substitution. */
  isShown: boolean;
  /** On another machine, or in a container. */
  remote: boolean;
  /** The whole command succeeds only if this ran and succeeded. Not so before a `;`, a pipe or an `||`. */
  decides: boolean;
  /** It starts only once that one has succeeded, as after `&&`. */
  previous?: Run;
  /** It is in a branch or a loop, and may not run at all. */
  isConditional: boolean;
  /** Greater than that of the run which starts it. */
  depth: number;
  /** Those that the command has set by then. */
  variables?: Map<string, string[]>;
  /** What its output passes through, in order. */
  pipedTo?: Run[];
  /** Where its output ends up in place of the terminal, and its errors where they do not follow that. */
  outputFile?: string;
  errorFile?: string;
  /** By itself it is sure to leave what files hold as it is. Its redirections, and the runs it starts, are apart. */
  onlyReads: boolean;
  /** Its arguments held assignments, as `export`'s do, and those are not among `args`. */
  assigns?: boolean;
  /** It only starts the runs that follow it. */
  wraps?: boolean;
}

/** Paths are absolute, and may hold globs and UNKNOWN. One that starts with UNKNOWN could be anywhere. */
interface FileEffect {
  path: string;
  by: string;
  remote: boolean;
}

export interface Read extends FileEffect {
  recursive: boolean;
  /** What the command itself has put in the file. */
  from?: Source[];
}

export interface Write extends FileEffect {
  /**
   * `in-place` is an editor such as sed; `typed` is text from the command; `code` is an inline script; `copy` is
   * another file's content, or none; `output` is what a program prints; `tool` is the agent's own file tool.
   */
  how: "in-place" | "typed" | "code" | "copy" | "output" | "tool";
  /** For typed text: what it is, and whether it follows what was there. */
  typed?: { text: string; append: boolean };
}

export interface Delete extends FileEffect {
  recursive: boolean;
  /** The content lives on under another name. */
  moved: boolean;
  /** It is not removed but written over: with another file, a program's output, or a file moved to the same name. */
  replacedBy?: "copy" | "output" | "namesake";
  /** How many runs come before it, its own included. */
  order: number;
}

/** Files are put over what is there: over this file, or over any in this folder. */
export interface Overlay extends FileEffect {
  /** How many runs come before it, its own included. */
  order: number;
}

export interface Effects {
  runs: Run[];
  reads: Read[];
  writes: Write[];
  deletes: Delete[];
  urls: string[];
  overlays?: Overlay[];
  /** The interpreter that is handed downloaded text as code. */
  runsDownload?: string;
  forkBomb?: boolean;
  /** Something goes on in the background when the command has ended. */
  leavesRunning?: boolean;
  /** Why the analysis stopped early. The rest then describes only a part of the command. */
  incomplete?: string;
}

export const noEffects = (): Effects => ({ runs: [], reads: [], writes: [], deletes: [], urls: [] });

/** Where a command would run. */
export interface Surroundings {
  cwd: string;
  home: string;
  /** The project's worktree. */
  root: string;
  /** Folders whose files nobody keeps. */
  scratchDirs: string[];
  env: Record<string, string | undefined>;
  /** With this the project's own scripts are followed too, and it is given the text of each script that is read. */
  onScript?(text: string): void;
}

export const LIMITS = {
  characters: 1_000_000,
  steps: 20_000,
  pathParts: 60_000,
  nesting: 32,
  walks: 200,
  scripts: 8,
  scriptBytes: 256 * 1024,
};

export class PastLimit extends Error {}
