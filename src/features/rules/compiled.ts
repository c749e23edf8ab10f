// The form in which compiled rules are kept, for a hook that answers by itself.

import type { Project } from "../../core/project/project.ts";
import type { Rulebook } from "./model.ts";

export interface Compiled {
  build: string;
  /** Each file that was read, with the hash of its text. */
  sources: [path: string, hash: string][];
  book: Rulebook;
}

export const booksDir = ({ stateDir }: Project): string => `${stateDir}/rules/books`;
