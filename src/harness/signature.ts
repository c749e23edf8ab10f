// Tells a whole file as an install wrote it from one that a person has edited.
import { sha256 } from "../core/base/digest.ts";
import { evenText } from "../core/worktree/texts.ts";

const LEAD = "Written by `rutter install`";
const SIGNATURE = /^(?:#|\/\/) Written by `rutter install`.*?(?<digest>[\da-f]{16})?\n/m;

/** The digests of the files of 0.1.0, whose signatures hold none. */
const UNSIGNED = new Set([
  "1c2ae5367198fa32",
  "0ed36ce1939b09a9",
  "f7a9d9abb3d29acf",
  "d34d8b9f5aeec12e",
  "d8d92bfc1529d1c7",
  "30637dec636b8ed9",
  "994aebe2dcb30da6",
  "d45b4d8590487d70",
  "a70c0c824e57cb9b",
  "9dc46a8dfd7d63fc",
  "1e3c3c77be170e25",
  "1116157d13cf831e",
  "bcbced094071958f",
]);

/** Without what differs between installs, which is the model and the binary's path, and what an editor changes unasked. */
const digestOf = (text: string): string =>
  sha256(
    text
      .replace(SIGNATURE, "")
      .replace(/^model *[:=] *\S+\n/m, "")
      .replace(/(?<=^mcpServers: .*"command":)"(?:[^"\\]|\\.)*"/m, "")
      .trimEnd(),
  ).slice(0, 16);

/** On the second line, which is within a document's front matter. */
export const signed = (text: string, comment = "#"): string =>
  text.replace("\n", `\n${comment} ${LEAD}, which keeps it up to date unless you edit it. ${digestOf(text)}\n`);

export function authorOf(saved: string): "install" | "both" | "person" {
  const text = evenText(saved);
  const signature = SIGNATURE.exec(text);
  if (!signature) return "person";
  const [written, now] = [signature.groups?.digest, digestOf(text)];
  return (written ? written === now : UNSIGNED.has(now)) ? "install" : "both";
}
