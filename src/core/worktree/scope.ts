/** Globs as `globsOf` gives them. With no `on`, every path is in scope. */
export interface Scope {
  on: string[];
  ignore: string[];
}

const globs = new Map<string, Bun.Glob>();

export function fits(text: string, patterns: string[]): boolean {
  for (let at = 0; at < patterns.length; at++) {
    const pattern = patterns[at] as string;
    if (!globs.has(pattern)) globs.set(pattern, new Bun.Glob(pattern));
    if (globs.get(pattern)?.match(text)) return true;
  }
  return false;
}

export const covers = ({ on, ignore }: Scope, path: string): boolean =>
  (on.length === 0 || fits(path, on)) && !fits(path, ignore);
