import { Checkouts } from "../../project/checkouts.ts";
import type { Project } from "../../project/project.ts";
import { isWithin } from "../../shell/paths.ts";

/** Turns paths in the project's other checkouts into the same paths in one worktree. */
export class Redirect {
  readonly own: string;
  /** The deepest first, since one may lie in another. */
  readonly roots: string[];

  constructor(project: Project) {
    this.own = project.root;
    this.roots = new Checkouts(project).roots.sort((a, b) => b.length - a.length);
  }

  path(path: string): string {
    const root = this.roots.find((one) => isWithin(path, one));
    return root ? this.own + path.slice(root.length) : path;
  }

  /** `also` is a folder elsewhere, with what stands for it. */
  text(text: string, ...also: [from: string, to: string][]): string {
    const places = new Map([...also, ...this.roots.map((root): [string, string] => [root, this.own])]);
    const anyRoot = new RegExp(`(?:${[...places.keys()].map(RegExp.escape).join("|")})(?![\\w.-])`, "g");
    return text.replace(anyRoot, (found) => places.get(found) ?? found);
  }
}
