/** For names of files and keys. It is quick, and no defence against a forger. */
export const shortHash = (...parts: string[]): string => Bun.hash(parts.join("\0")).toString(16).padStart(16, "0");
