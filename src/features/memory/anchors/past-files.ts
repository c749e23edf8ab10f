// What a file held when a memory was written, for a memory whose own record of that is not at hand.
import { join } from "node:path";
import { statIfThere } from "../../../core/base/files.ts";
import { once } from "../../../core/base/once.ts";
import { blobId } from "../../../core/project/blob.ts";
import { git, gitBytes } from "../../../core/project/git.ts";
import type { Project } from "../../../core/project/project.ts";

/** Whichever line ends the writer's checkout had. */
export function isBlob(bytes: Uint8Array, blob: string): boolean {
  if (blobId(bytes).startsWith(blob)) return true;
  const plain = Buffer.from(bytes).toString("latin1").replaceAll("\r\n", "\n");
  return [plain, plain.replaceAll("\n", "\r\n")].some((text) => blobId(Buffer.from(text, "latin1")).startsWith(blob));
}

/** Each answer is undefined where git does not have it, as in a shallow clone. */
export class PastFiles {
  private readonly blobs = new Map<string, Uint8Array | undefined>();

  constructor(private readonly project: Project) {}

  /** Newest first. */
  private readonly commits = once(() =>
    this.linesFrom("rev-list", "--first-parent", "--timestamp", "HEAD").map((line) => {
      const [seconds, id] = line.split(" ");
      return { time: Number(seconds) * 1000, id };
    }),
  );

  blob(name: string): Uint8Array | undefined {
    return this.blobs.getOrInsertComputed(name, () => {
      try {
        return gitBytes(this.project.root, ["cat-file", "blob", name]).stdout;
      } catch {
        return undefined;
      }
    });
  }

  isWrittenSince(path: string, time: number): boolean {
    return Math.floor(statIfThere(join(this.project.root, path))?.ctimeMs ?? Number.POSITIVE_INFINITY) > time;
  }

  at(time: number, path: string): Uint8Array | undefined {
    const commit = this.commits().find((one) => one.time <= time);
    return commit && this.blob(`${commit.id}:${path}`);
  }

  /** As of the commit that last changed another file. The first commit of a shallow clone only seems to have. */
  committedWith(other: string, path: string): Uint8Array | undefined {
    const [line = ""] = this.linesFrom("log", "-1", "--format=%H %P", "--", `:(literal)${other}`);
    const [commit, parent] = line.split(" ");
    return parent ? this.blob(`${commit}:${path}`) : undefined;
  }

  private linesFrom(...args: string[]): string[] {
    try {
      return this.project.gitDir ? git(this.project.root, args).stdout.split("\n").filter(Boolean) : [];
    } catch {
      return [];
    }
  }
}
