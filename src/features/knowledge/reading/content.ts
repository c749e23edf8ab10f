import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { codeOf } from "../../../core/base/failure.ts";
import { decodeText, settledSignature } from "../../../core/base/files.ts";
import { realPath } from "../../../core/base/real-path.ts";
import { findCredentials } from "../../../core/secrets/credentials.ts";
import { mask } from "../../../core/secrets/redaction.ts";
import { decodeAny } from "../../../core/worktree/encodings.ts";
import type { Parsed } from "../formats/chunk.ts";
import { formatOf } from "../formats/kinds.ts";
import { parseText } from "../formats/text.ts";
import type { SkipReason } from "./skips.ts";

export interface Content {
  bytes: Uint8Array;
  /** Of the path and the bytes together. */
  digest: string;
  signature: string;
}

/** Undefined unless it is still a plain file within the cap, reached through no link. */
export function readContent(root: string, path: string, cap: number): Content | undefined {
  const whole = `${root}/${path}`;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(whole, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > cap || realPath(whole) !== whole) return undefined;
    const signature = settledSignature(stats);
    const bytes = readFileSync(descriptor);
    return {
      bytes,
      signature,
      digest: new Bun.CryptoHasher("sha256").update(`${path}\0`).update(bytes).digest("base64"),
    };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

const isKeyFile = (text: string): boolean =>
  /^\s*-----BEGIN /.test(text) && findCredentials(text).next().value?.kind === "private key";

/** UTF-16 is known by its byte order mark. A CR alone ends a line only in a file that has no other line ends. */
function textOf(path: string, bytes: Uint8Array): { text: string } | SkipReason {
  try {
    const isMarked = ["fffe", "feff"].includes(bytes.subarray(0, 2).toHex());
    const text = isMarked ? decodeAny(bytes) : bytes.includes(0) ? undefined : decodeText(bytes, path);
    if (text === undefined) return "binary";
    return { text: text.replace(text.trimEnd().includes("\n") ? /(?<!\r)\r+\n/g : /\r\n?/g, "\n") };
  } catch (error) {
    if (codeOf(error) === "not_utf8") return "decode_error";
    throw error;
  }
}

const unlessEmpty = (parsed: Parsed | undefined): Parsed | SkipReason =>
  parsed?.chunks.length === 0 ? "no_text" : (parsed ?? "unreadable");

export async function parseContent(path: string, bytes: Uint8Array, projectRoot: string): Promise<Parsed | SkipReason> {
  const format = formatOf(path);
  if (format === "pdf") return unlessEmpty(await (await import("../formats/pdf.ts")).parsePdf(bytes, projectRoot));
  if (format === "word") return unlessEmpty((await import("../formats/word.ts")).parseWord(bytes));
  const decoded = textOf(path, bytes);
  if (typeof decoded === "string") return decoded;
  const { text } = decoded;
  if (isKeyFile(text)) return "secret";
  if (format === "notebook") return unlessEmpty((await import("../formats/notebook.ts")).parseNotebook(text));
  if (format !== "html") return parseText(mask(text), format, path);
  return (await import("../formats/html.ts")).parseHtml(mask(text)) ?? "unreadable";
}
