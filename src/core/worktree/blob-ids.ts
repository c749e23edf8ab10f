// Git's id for each file that differs from the index, remembered for as long as the file stays as it is.

import { appendFileSync, readlinkSync } from "node:fs";
import { readOwn, writeAtomically } from "../base/files.ts";
import { once } from "../base/once.ts";
import { shortHash } from "../base/short-hash.ts";
import { blobId } from "../project/blob.ts";
import type { Project } from "../project/project.ts";
import { hasState } from "../project/state.ts";
import type { DiskState, Git } from "./listing.ts";
import { worktreeDir } from "./places.ts";
import type { Version } from "./status.ts";

/** A larger file is known by its size and time, rather than read. */
const HASHED_LIMIT = 16 * 1024 * 1024;
const STALE_LINES_KEPT = 1000;

type Line = [path: string, signature: string, id: string];

/** As git reads a name on a line. */
const quoted = (path: string): string =>
  `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"\n`;

export class BlobIds {
  private readonly path: string;
  private lineCount = 0;

  constructor(
    private readonly project: Project,
    private readonly run: Git,
  ) {
    this.path = `${worktreeDir(project)}/ids/${shortHash(project.root)}.jsonl`;
  }

  private readonly known = once(() => {
    const lines = (Bun.JSONL.parseChunk(readOwn(this.path) ?? "").values as Line[]).filter(Array.isArray);
    this.lineCount = lines.length;
    return new Map(lines.map((line) => [line[0], line as Line]));
  });

  async versionsOf(files: [path: string, state: DiskState][], isSha256: boolean): Promise<Map<string, Version>> {
    const versions = new Map<string, Version>();
    const toHash: [string, DiskState][] = [];
    for (const [path, state] of files) {
      const { signature, mode, size } = state;
      const [, knownAs, id] = signature ? (this.known().get(path) ?? []) : [];
      if (!signature) versions.set(path, null);
      else if (knownAs === signature) versions.set(path, `${mode} ${id}`);
      else if (mode === "120000") {
        const target = readlinkSync(`${this.project.root}/${path}`, "buffer");
        versions.set(path, `${mode} ${blobId(target, isSha256 ? "sha256" : "sha1")}`);
      } else if (mode === "000001") versions.set(path, `${mode} ${signature}`);
      else if (size > HASHED_LIMIT) versions.set(path, `000001 ${size}:${/([\d.]+)(?:~.*)?$/.exec(signature)?.[1]}`);
      else toHash.push([path, state]);
    }
    if (toHash.length === 0) return versions;
    // Through git, so that line ends and filters give the id that a commit would.
    const input = toHash.map(([path]) => quoted(path)).join("");
    const ids = (await this.run(["hash-object", "--stdin-paths"], input)).split("\n");
    for (const [at, [path, { mode }]] of toHash.entries()) versions.set(path, `${mode} ${ids[at]}`);
    this.remember(toHash.map(([path, { signature }], at) => [path, signature, ids[at] as string]));
    return versions;
  }

  private remember(lines: Line[]): void {
    const known = this.known();
    for (const line of lines) known.set(line[0], line);
    if (!hasState(this.project)) return;
    const textOf = (own: Line[]): string => own.map((line) => `${JSON.stringify(line)}\n`).join("");
    const isAfresh = this.lineCount === 0 || this.lineCount > 2 * known.size + STALE_LINES_KEPT;
    this.lineCount = isAfresh ? known.size : this.lineCount + lines.length;
    try {
      if (isAfresh) writeAtomically(this.path, textOf([...known.values()]), 0o600, false);
      else appendFileSync(this.path, textOf(lines), { mode: 0o600 });
    } catch {
      // The files are hashed again by the next process.
      this.lineCount = 0;
    }
  }
}
