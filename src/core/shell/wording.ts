import type { Surroundings } from "./effects.ts";
import { isUnresolved, isWithin, withStars } from "./paths.ts";

const SHOWN = 6;

export function shown(path: string, { root, home }: Surroundings): string {
  if (isUnresolved(path)) return "a path that is known only when it runs";
  if (path === root) return "the project's folder";
  const short = isWithin(path, root)
    ? path.slice(root.length + 1)
    : isWithin(path, home)
      ? `~${path.slice(home.length)}`
      : path;
  return withStars(short).slice(0, 200);
}

export function shownList(paths: string[], surroundings: Surroundings): string {
  const names = [...new Set(paths.map((path) => shown(path, surroundings)))];
  return names.slice(0, SHOWN).join(", ") + (names.length > SHOWN ? ` and ${names.length - SHOWN} more` : "");
}
