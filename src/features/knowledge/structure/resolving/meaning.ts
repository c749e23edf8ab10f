import type { Language, Reference } from "../../../../core/syntax/model.ts";
import type { Source, Target } from "../codebase.ts";
import { standingOf } from "../definitions.ts";

/** Undefined, beside it, is not knowing. */
export type Meaning =
  | { targets: Target[] }
  /** A module's files. */
  | { paths: string[] }
  | Variable
  /** A type with no name, by its brace. */
  | { file: Source; opensAt: number }
  /** A built-in method, by the type of its result. */
  | { gives: Meaning }
  /** Anything else of another project's. */
  | "foreign";

export interface Variable {
  file: Source;
  boundAt: number;
  name: string;
}

export type MeaningOf = (file: Source, use: Reference) => Meaning | undefined;

export const SELF = /^(?:this|self|Self|cls|static|\$this)$/;

/** In these, a class's members need no `this`. */
export const hasImplicitSelf = ({ family }: Language): boolean => ["java", "csharp", "c", "ruby"].includes(family);

/** In these, a name that is neither defined nor imported is built in. */
export const importsAll = ({ family }: Language): boolean => ["script", "python", "go"].includes(family);

export const some = (targets: Target[]): Meaning | undefined =>
  targets.length > 0 ? { targets: targets.toSorted((a, b) => standingOf(b) - standingOf(a)) } : undefined;

export const moduleOf = (paths: string[]): Meaning | undefined => (paths.length > 0 ? { paths } : undefined);

export const targetsOf = (meaning: Meaning | undefined): Target[] =>
  typeof meaning === "object" && "targets" in meaning ? meaning.targets : [];

export function firstOf<Item, Result>(items: Item[], find: (item: Item) => Result | undefined): Result | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}
