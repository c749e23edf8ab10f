import { relative, resolve } from "node:path";
import { statIfThere } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import { blobId } from "../../core/project/blob.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { readContent } from "./reading/content.ts";

const SOURCE_LIMIT = 16 * 1024 * 1024;

export interface SourceLink {
  path: string;
  state: "fresh" | "changed" | "missing" | "unverifiable";
}

function hasBlobId(bytes: Uint8Array, blob: string): boolean {
  return blobId(bytes).startsWith(blob) || blobId(bytes, "sha256").startsWith(blob);
}

function stateOf(root: string, path: string, blob: string): SourceLink["state"] {
  const whole = resolve(root, path);
  if (path.includes("\0") || !isWithin(whole, root)) return "unverifiable";
  if (!statIfThere(whole)) return "missing";
  const real = realPath(whole);
  const bytes = isWithin(real, root) ? readContent(root, relative(root, real), SOURCE_LIMIT)?.bytes : undefined;
  if (!bytes || !/^[\da-f]{7,64}$/.test(blob)) return "unverifiable";
  // Git may have checked the blob out with CRLF.
  const withLf = (): Buffer => Buffer.from(Buffer.from(bytes).toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return hasBlobId(bytes, blob) || hasBlobId(withLf(), blob) ? "fresh" : "changed";
}

/** Whether the file that a document describes is still, in this worktree, the blob that it was written for. */
export function sourceLink(root: string, path: string, blob: string | null): SourceLink {
  try {
    return { path, state: stateOf(root, path, blob ?? "") };
  } catch {
    return { path, state: "unverifiable" };
  }
}
