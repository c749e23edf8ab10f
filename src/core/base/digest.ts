import { closeSync, openSync, readSync } from "node:fs";

export function sha256(data: string | Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", data, "hex");
}

/** In pieces, so that a large file leaves no large buffer behind. */
export function sha256OfFile(path: string): string {
  const [hasher, piece, file] = [new Bun.CryptoHasher("sha256"), Buffer.allocUnsafe(256 * 1024), openSync(path, "r")];
  try {
    for (let size = readSync(file, piece); size > 0; size = readSync(file, piece))
      hasher.update(piece.subarray(0, size));
    return hasher.digest("hex");
  } finally {
    closeSync(file);
  }
}
