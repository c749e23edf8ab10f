import { dirname } from "node:path";
import { filesMatching } from "./disk.ts";
import type { Run } from "./effects.ts";
import {
  type Delete,
  DOWNLOADED,
  joined,
  LIMITS,
  NOTHING,
  PastLimit,
  printed,
  type Stream,
  UNKNOWN,
  type Write,
} from "./effects.ts";
import { isDatabase } from "./file-kinds.ts";
import type { Options } from "./options.ts";
import { absolute, hasWildcard, isDevice, isWithin } from "./paths.ts";
import type { ShellState } from "./scope.ts";

/** The way back into the analysis, for programs that run other programs. */
export interface Machine {
  run(argv: string[], scope: ShellState, input: Stream, typedAs?: Pick<Run, "argsFrom" | "assigns">): Stream;
  shell(source: string, scope: ShellState, input: Stream): Stream;
}

/** Describes one program: records its effects, and returns what it prints if that can be told. */
export type Program = (call: Call) => Stream | undefined;

/** One run of a program, or a redirection, and the means to record what it does. */
export class Call {
  /** It changes a file, or does something that cannot be followed. This overrules its row's `onlyReads`. */
  mayWrite = false;

  constructor(
    readonly program: string,
    readonly args: string[],
    readonly scope: ShellState,
    readonly input: Stream,
    readonly machine: Machine,
  ) {}

  get effects() {
    return this.scope.trace.effects;
  }

  locate(operand: string, cwd = this.scope.cwd): { path: string; by: string; remote: boolean } {
    const path = absolute(operand, cwd);
    this.scope.trace.countPath(path);
    const mount = this.scope.mounts.find(([inside]) => isWithin(path, inside));
    if (mount) return { path: mount[1] + path.slice(mount[0].length), by: this.program, remote: false };
    return { path, by: this.program, remote: this.scope.remote };
  }

  /** For a `~/` inside a word, as in `if=~/file`, which the shell's expansion of a word's start has left. */
  withHome(path: string): string {
    return path.replace(/^~(?=\/)/, this.scope.lookUp("HOME").join(""));
  }

  /** Returns the content, as far as the command itself has put it there. */
  read(operands: string[], recursive = false): Stream {
    let content = NOTHING;
    for (const operand of operands) {
      if (operand === "-" || operand === "/dev/stdin") content = joined(content, this.input);
      else if (operand !== "/dev/null" && operand !== "") {
        const place = this.locate(operand);
        const staged = this.scope.trace.staged.get(place.path);
        const read = { ...place, recursive, from: staged?.from };
        this.effects.reads.push(read);
        content = joined(content, { text: UNKNOWN, origin: "file", ...staged, from: [read] });
      }
    }
    return content;
  }

  write(operands: string[], how: Write["how"], content?: Stream, append = false): undefined {
    const { staged } = this.scope.trace;
    for (const operand of operands) {
      if (operand === "-" || operand === "") continue;
      const place = this.locate(operand);
      this.mayWrite ||= !isDevice(place.path);
      this.effects.writes.push({
        ...place,
        how,
        ...(how === "typed" && content && { typed: { text: content.text, append } }),
      });
      if (content) staged.set(place.path, append ? joined(staged.get(place.path) ?? NOTHING, content) : content);
    }
  }

  /** Puts a stream in files, as a redirection or tee does. */
  pour(operands: string[], content: Stream, append: boolean): undefined {
    const HOW = { nothing: "copy", typed: "typed", file: "copy", program: "output" } as const;
    // It would still make the file, and a builtin such as `set` prints more than the analysis tells.
    if (content.origin === "nothing" && append) return this.write(operands, "output");
    // Emptying a file loses what deleting it would.
    if (content.origin === "nothing") this.remove(operands.filter((operand) => !operand.startsWith("/dev/")));
    else if (content.origin === "program" && !append) this.remove(operands, false, false, "output");
    // Nobody edits a database this way.
    else if (!append) this.remove(operands.filter(isDatabase), false, false, "copy");
    this.write(operands, HOW[content.origin], content, append);
  }

  /** For options that name a file to be filled, as a redirection would fill it. */
  outputTo(options: Options, names: string, content = printed(), append = false): void {
    this.mayWrite ||= options.mayHide(names);
    const files = options.values(names).filter((file) => file !== "-");
    this.pour(files, content, append);
  }

  /** For options under which there is no telling what it writes. */
  doubt(options: Options, names: string): void {
    this.mayWrite ||= options.has(names) || options.mayHide(names);
  }

  remove(operands: string[], recursive = false, moved = false, replacedBy?: Delete["replacedBy"]): undefined {
    const { deletes, runs } = this.effects;
    for (const operand of operands) {
      const place = this.locate(operand, this.scope.realCwd());
      if (operand === "" || (place.remote && this.scope.disposable)) continue;
      const effect = { ...place, recursive, moved, replacedBy, order: runs.length };
      deletes.push(effect);
      this.mayWrite ||= !isDevice(place.path);
      // Moving a thing and then deleting it deletes it.
      for (const [to, from] of moved || replacedBy ? [] : this.scope.trace.movedFrom) {
        this.scope.trace.step();
        if (isWithin(to, place.path)) deletes.push({ ...effect, path: from });
      }
    }
  }

  /** The files on disk that a path stands for. */
  filesAt(path: string): string[] {
    if (hasWildcard(dirname(path)) && ++this.scope.trace.walks > LIMITS.walks)
      throw new PastLimit("it moves or copies too many folders");
    return filesMatching(path);
  }

  overlay(operands: string[]): undefined {
    const { effects } = this;
    for (const operand of operands) {
      effects.overlays ??= [];
      effects.overlays.push({ ...this.locate(operand, this.scope.realCwd()), order: effects.runs.length });
    }
  }

  /** Notes downloaded text being run as code. Returns whether this code is that. */
  runsDownload(code: string): boolean {
    if (!code.trimStart().startsWith(DOWNLOADED)) return false;
    this.effects.runsDownload = this.program;
    return true;
  }

  run(argv: string[], change?: Partial<ShellState>, input = this.input): Stream {
    return this.machine.run(argv, this.scope.child({ ...change, depth: this.scope.depth + 1 }), input);
  }

  /** For a command whose failure this program may not pass on, so that it proves no check. */
  shellAside(source: string): undefined {
    this.shell(source, { masked: true });
  }

  shell(source: string, change?: Partial<ShellState>, input = this.input): Stream {
    this.mayWrite ||= source.includes(UNKNOWN);
    if (this.runsDownload(source)) return NOTHING;
    return this.machine.shell(source, this.scope.child(change), input);
  }
}
