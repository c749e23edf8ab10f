import { Failure, tooLarge } from "../base/failure.ts";
import { git, gitBytes, SLOW } from "../project/git.ts";
import { isBinary, SNIFFED_BYTES } from "./encodings.ts";
import { TEXT_LIMIT, textOf } from "./texts.ts";

const BATCH_BYTES = 16 * 1024 * 1024;

/** Reads many blobs with few processes, and holds one batch at a time. */
export class Blobs {
  private readonly ids: string[] = [];
  private sizes: number[] | undefined;
  private batch = new Map<string, string | undefined>();

  constructor(private readonly root: string) {}

  /** A link or a submodule has no text. */
  textOf(mode: string, id: string, path: string): () => string | undefined {
    if (!mode.startsWith("100")) return () => undefined;
    const at = this.ids.push(id) - 1;
    return () => {
      if (!this.batch.has(id)) this.load(at, path);
      return this.batch.get(id);
    };
  }

  private load(first: number, path: string): void {
    const { root, ids } = this;
    this.sizes ??= git(root, ["cat-file", "--batch-check=%(objectsize)"], { ...SLOW, input: `${ids.join("\n")}\n` })
      .stdout.split("\n")
      .map(Number);
    const sizeAt = (at: number): number => this.sizes?.[at] ?? Number.NaN;
    if (Number.isNaN(sizeAt(first)))
      throw new Failure("git_failed", `Git has no copy of ${path}. Fetch it, then try again.`);
    if (sizeAt(first) > TEXT_LIMIT) {
      if (!isBinary(gitBytes(root, ["cat-file", "blob", ids[first] as string], { maxBuffer: SNIFFED_BYTES }).stdout))
        throw tooLarge(path, TEXT_LIMIT);
      return;
    }
    let end = first + 1;
    for (let bytes = sizeAt(first); end < ids.length && bytes + sizeAt(end) <= BATCH_BYTES; end++) bytes += sizeAt(end);
    const { stdout } = gitBytes(root, ["cat-file", "--batch="], {
      ...SLOW,
      input: `${ids.slice(first, end).join("\n")}\n`,
    });
    this.batch = new Map();
    // Each blob stands between two line ends.
    for (let at = first, offset = 1; at < end; offset += sizeAt(at++) + 2)
      this.batch.set(ids[at] as string, textOf(stdout.subarray(offset, offset + sizeAt(at))));
  }
}
