// Checks a Mach-O file's ad hoc signature as the kernel does: the digest of each page, up to the signature itself.

const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;
const ALGORITHMS = { 1: "sha1", 2: "sha256" };

function signatureIn(file) {
  for (let left = file.readUInt32LE(16), at = 32; left > 0; left--, at += file.readUInt32LE(at + 4))
    if (file.readUInt32LE(at) === LC_CODE_SIGNATURE)
      return { start: file.readUInt32LE(at + 8), size: file.readUInt32LE(at + 12) };
  return undefined;
}

function problemOf(directory, file, start) {
  const [digestsAt, pages, limit] = [16, 28, 32].map((at) => directory.readUInt32BE(at));
  const [digestSize, type, , pageBits] = directory.subarray(36, 40);
  const pageSize = 2 ** pageBits;
  if (limit !== start || pages !== Math.ceil(limit / pageSize)) return "it does not cover the file";
  for (let page = 0; page < pages; page++) {
    const bytes = file.subarray(page * pageSize, Math.min(limit, (page + 1) * pageSize));
    const stated = directory.subarray(digestsAt + page * digestSize, digestsAt + (page + 1) * digestSize);
    if (!stated.equals(Bun.CryptoHasher.hash(ALGORITHMS[type], bytes))) return `page ${page} differs`;
  }
  return undefined;
}

/** Undefined for a sound signature. */
export function signatureProblem(file) {
  const signature = file.readUInt32LE(0) === 0xfeedfacf && signatureIn(file);
  if (!signature) return "it is not a signed 64-bit Mach-O file";
  if (signature.start + signature.size !== file.length) return "the signature is not at its end";
  const blobs = file.subarray(signature.start);
  const directories = Array.from({ length: blobs.readUInt32BE(8) }, (_, at) =>
    blobs.subarray(blobs.readUInt32BE(16 + 8 * at)),
  ).filter((blob) => blob.readUInt32BE(0) === CODE_DIRECTORY);
  if (directories.length === 0) return "it has no code directory";
  return directories.map((directory) => problemOf(directory, file, signature.start)).find(Boolean);
}
