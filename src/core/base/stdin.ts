import { tooLarge } from "./failure.ts";

export async function readStdin(limit: number): Promise<Uint8Array> {
  const bytes = await Bun.stdin.slice(0, limit + 1).bytes();
  if (bytes.length > limit) throw tooLarge("Standard input", limit);
  return bytes;
}
