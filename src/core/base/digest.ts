export function sha256(data: string | Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", data, "hex");
}

/** In pieces, so that a large file leaves no large buffer behind. */
export function sha256OfFile(path: string): string {
  const fs = process.getBuiltinModule("node:fs");
  const [hasher, piece, file] = [
    new Bun.CryptoHasher("sha256"),
    Buffer.allocUnsafe(256 * 1024),
    fs.openSync(path, "r"),
  ];
  try {
    for (let size = fs.readSync(file, piece); size > 0; size = fs.readSync(file, piece))
      hasher.update(piece.subarray(0, size));
    return hasher.digest("hex");
  } finally {
    fs.closeSync(file);
  }
}
