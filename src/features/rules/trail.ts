// What a session has done and been shown, in files that are only appended to. The hook reads them before SQLite or
// node:fs could have loaded, and calls that run together cannot lose each other's lines.

import { shortHash } from "../../core/base/short-hash.ts";
import { sizeOf } from "../../core/base/stat.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Project } from "../../core/project/project.ts";
import { fs } from "../../core/shell/disk.ts";
import { trailsDir } from "./places.ts";

const pathOf = (project: Project, actor: string, kind: "calls" | "notes"): string =>
  `${trailsDir(project)}/${shortHash(sessionOf(actor))}.${kind}`;

function append(project: Project, path: string, text: string): void {
  try {
    if (!sizeOf(path)) fs().mkdirSync(trailsDir(project), { recursive: true, mode: 0o700 });
    fs().appendFileSync(path, text, { mode: 0o600 });
  } catch {
    // With no writable state a note is shown again, which is better than never.
  }
}

/** Two hashes, a space and a line end. */
const CALL_BYTES = 34;
const RECENT_CALLS = 400;
const LONGEST_CYCLE = 3;

export function noteCall(project: Project, actor: string, tool: string, input: unknown): void {
  // The words that an agent describes a call with change from one try to the next.
  const { description: _, ...fields } = Object(input);
  append(project, pathOf(project, actor, "calls"), `${shortHash(actor)} ${shortHash(tool, JSON.stringify(fields))}\n`);
}

/** How many times running the calls end in the same one, or the same two or three. */
export function repeatsIn(calls: string[]): number {
  let most = 1;
  for (let cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
    let length = cycle;
    while (length < calls.length && calls.at(-1 - length) === calls.at(-1 - length + cycle)) length++;
    most = Math.max(most, Math.floor(length / cycle));
  }
  return most;
}

export async function countsOf(project: Project, actor: string): Promise<{ steps: number; repeats: number }> {
  const path = pathOf(project, actor, "calls");
  const size = sizeOf(path);
  const recent =
    size > 0
      ? await Bun.file(path)
          .slice(Math.max(0, size - RECENT_CALLS * CALL_BYTES), size)
          .text()
      : "";
  const own = shortHash(actor);
  return {
    steps: Math.floor(size / CALL_BYTES),
    repeats: repeatsIn(recent.split("\n").filter((line) => line.startsWith(own))),
  };
}

export class Notes {
  private constructor(
    private readonly project: Project,
    private readonly actor: string,
    private readonly text: string,
  ) {}

  static async of(project: Project, actor: string): Promise<Notes> {
    const path = pathOf(project, actor, "notes");
    return new Notes(project, actor, sizeOf(path) > 0 ? await Bun.file(path).text() : "");
  }

  wasShown(id: string): boolean {
    const own = shortHash(this.actor);
    return this.text.lastIndexOf(`shown ${own} ${id}\n`) > this.text.lastIndexOf(`forgot ${own}\n`);
  }

  /** When any actor of the session last ran what a rule asks for, in a worktree. */
  ranAt(key: string): number {
    const at = this.text.lastIndexOf(`ran ${key} `);
    return at < 0 ? 0 : Number(this.text.slice(at + key.length + 5, this.text.indexOf("\n", at)));
  }

  noteShown(ids: string[]): void {
    this.add(ids.map((id) => `shown ${shortHash(this.actor)} ${id}`));
  }

  noteRan(key: string, at: number): void {
    this.add([`ran ${key} ${at}`]);
  }

  noteForgetting(): void {
    if (this.text) this.add([`forgot ${shortHash(this.actor)}`]);
  }

  private add(lines: string[]): void {
    if (lines.length > 0) append(this.project, pathOf(this.project, this.actor, "notes"), `${lines.join("\n")}\n`);
  }
}
