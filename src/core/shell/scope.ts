import { kindOf } from "./disk.ts";
import type { Run, Source } from "./effects.ts";
import { type Effects, LIMITS, noEffects, PastLimit, type Stream, type Surroundings, UNKNOWN } from "./effects.ts";
import { hasWildcard } from "./paths.ts";
import type { Function as FunctionNode } from "./syntax.ts";
import { isAmong } from "./table.ts";

const CI_FILES = "GITHUB_OUTPUT GITHUB_ENV GITHUB_PATH GITHUB_STEP_SUMMARY RUNNER_TEMP";
const MAKE_NO_FOLDER = "cd pushd test [ echo ls rm true pwd set export";

/** What one analysis has found so far, shared by all its subshells. */
export class Trace {
  /** The latest run that must have succeeded for the walk to be where it is. */
  lastSucceeded: Run | undefined;
  /** An `exit` or `exec` may have ended the shell with success, before what follows. */
  mayHaveEnded = false;
  readonly effects: Effects = noEffects();
  /** What the command itself has put in files. */
  readonly staged = new Map<string, Stream>();
  readonly madeFolders = new Set<string>();
  /** Where files were moved from, by where they went. */
  readonly movedFrom = new Map<string, string>();
  /** Where the values that the command has given to variables came from. */
  readonly assignedFrom = new Map<string, Source[]>();
  /** The command does arithmetic, as a loop does that numbers its files. */
  counts = false;
  walks = 0;
  scriptsRead = 0;
  private folders = 0;
  private steps = 0;
  private characters = 0;

  constructor(readonly surroundings: Surroundings) {}

  step(): void {
    if (++this.steps > LIMITS.steps) throw new PastLimit("it runs too many commands");
  }

  /** Rules look at the disk once for each folder of a path. */
  countPath(path: string): void {
    this.folders += path.split("/").length;
    if (this.folders > LIMITS.pathParts || path.length > 4096)
      throw new PastLimit("it names too many or too long paths");
  }

  /** Counts text as it is expanded, since a short command can double a value again and again. */
  spend(text: string): string {
    this.characters += text.length;
    if (this.characters > 16 * LIMITS.characters) throw new PastLimit("it expands to too much text");
    return text;
  }
}

/** One shell's state. */
export class ShellState {
  variables = new Map<string, string[]>();
  functions = new Map<string, FunctionNode["body"]>();
  /** `$0` and the arguments. */
  parameters: string[] = ["bash"];
  folderStack: string[] = [];
  /** Set after a `cd` whose failure would not stop the commands after it: where they would then run. */
  uncheckedCd: { from: string; to: string } | undefined;
  remote = false;
  /** In a new container that holds nothing of value. */
  disposable = false;
  /** A container's folders that are this machine's. */
  mounts: [inside: string, outside: string][] = [];
  activeFunctions: string[] = [];
  /** In a pipeline or in the background. */
  forked = false;
  /** In a pipeline: how many reads came before its first stage. */
  readsBefore: number | undefined;
  /** Inside a substitution. */
  captured = false;
  /** Where a failure would not fail the whole command. */
  masked = false;
  conditional = false;
  /** Before a `&&` or `||`, where `set -e` has no effect. */
  isTested = false;
  depth = 0;

  constructor(
    readonly trace: Trace,
    public cwd: string,
  ) {}

  /** A subshell: it starts as a copy, and what it changes stays in it. */
  child(change?: Partial<ShellState>): ShellState {
    const copy = Object.assign(new ShellState(this.trace, this.cwd), this, change);
    copy.variables = new Map(copy.variables);
    copy.functions = new Map(copy.functions);
    return copy;
  }

  masking<Result>(isMasked: boolean, work: () => Result): Result {
    const [{ masked }, { lastSucceeded }] = [this, this.trace];
    this.masked ||= isMasked;
    const result = work();
    this.masked = masked;
    if (isMasked) this.trace.lastSucceeded = lastSucceeded;
    return result;
  }

  /** Where harm would really be done: after a `cd` that fails and is not checked, the folder before it. */
  realCwd(): string {
    const { uncheckedCd: cd, cwd, remote } = this;
    return cd?.to === cwd && !remote && !hasWildcard(cwd) && !kindOf(cwd) ? cd.from : cwd;
  }

  /** Call after a statement that has moved to another folder. */
  noteMove(from: string): void {
    const mayBeMade = this.trace.effects.runs.slice(-50).some(({ program }) => !isAmong(program, MAKE_NO_FOLDER));
    this.uncheckedCd = mayBeMade || this.variables.has("-e") ? undefined : { from, to: this.cwd };
  }

  /** A variable's elements. One that is not an array has one. */
  lookUp(name: string): string[] {
    if (name === "@" || name === "*") return this.parameters.slice(1);
    if (Number.isInteger(Number(name))) return [this.parameters[Number(name)] ?? UNKNOWN];
    const assigned = this.variables.get(name);
    if (assigned) return assigned;
    if (name === "PWD") return [this.cwd];
    if (name === "$" || name === "RANDOM") return ["12345"];
    const { home, env } = this.trace.surroundings;
    if (name === "HOME") return [this.remote ? "/home/remote" : home];
    return [
      (!this.remote && env[name]) || (name === "TMPDIR" ? "/tmp" : isAmong(name, CI_FILES) ? `/tmp/${name}` : UNKNOWN),
    ];
  }

  /** After branches of which one ran, keeps what they agree on. */
  settle(branches: ShellState[]): void {
    const agreed = (values: string[][]): string[] =>
      values.every((value) => value.join("\n") === values[0]?.join("\n")) ? (values[0] ?? []) : [UNKNOWN];
    for (const name of new Set(branches.flatMap((branch) => [...branch.variables.keys()]))) {
      // A branch that leaves a new variable unset is taken to be one that gives up.
      const setting = branches.filter((branch) => branch.variables.has(name));
      this.variables.set(name, agreed(setting.map((branch) => branch.lookUp(name))));
    }
    this.cwd = agreed(branches.map((branch) => [branch.cwd]))[0] ?? UNKNOWN;
    for (const branch of branches) for (const [name, body] of branch.functions) this.functions.set(name, body);
  }
}
