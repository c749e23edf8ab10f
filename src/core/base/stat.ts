/** Zero for no file. */
export const sizeOf = (path: string): number => Bun.file(path).size;
