import { tooLarge } from "./failure.ts";

/** The pieces are joined only at the end, so that input past the limit never costs more memory than the limit. */
export async function readStdin(limit: number): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of Bun.stdin.stream()) {
    size += piece.length;
    if (size > limit) throw tooLarge("Standard input", limit);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
