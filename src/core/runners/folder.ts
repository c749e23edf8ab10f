import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { variables } from "../base/environment.ts";
import { dependsOn } from "../base/file-cache.ts";
import { once } from "../base/once.ts";
import { kindOf } from "../shell/disk.ts";
import { textAt } from "../worktree/texts.ts";
import { dataAt } from "./manifest.ts";

/** Commands by the name that each would have as a check. */
export type Found = Record<string, string | false | undefined>;

/** One folder of a project, in which checks are looked for. */
export class Folder {
  readonly path: string;
  private readonly texts = new Map<string, string>();
  private readonly parsed = new Map<string, ReturnType<typeof dataAt>>();

  /** `tests` are the test files that no deeper project holds, from the root. */
  constructor(
    root: string,
    readonly dir: string,
    readonly tests: string[],
    /** Those with a manifest of their own. */
    private readonly projects: Map<string, Folder>,
  ) {
    this.path = posix.join(root, dir);
  }

  readonly names = once((): string[] => (kindOf(this.path) === "folder" ? readdirSync(this.path).sort() : []));

  /** Any of these. */
  has(...names: string[]): boolean {
    return names.some(
      (name) =>
        this.names().includes(name.replace(/\/.*/, "")) && (!name.includes("/") || kindOf(`${this.path}/${name}`)),
    );
  }

  text(name: string): string {
    return this.texts.getOrInsertComputed(name, () => (this.has(name) && textAt(`${this.path}/${name}`)) || "");
  }

  data(name: string): ReturnType<typeof dataAt> {
    return this.parsed.getOrInsertComputed(name, () => (this.has(name) ? dataAt(`${this.path}/${name}`) : {}));
  }

  /** The projects that hold this one, nearest first. */
  readonly above = once((): Folder[] => {
    let dir = this.dir;
    while (dir !== "." && !this.projects.has(posix.dirname(dir))) dir = posix.dirname(dir);
    const parent = dir === "." ? undefined : this.projects.get(posix.dirname(dir));
    return parent ? [parent, ...parent.above()] : [];
  });

  /** It has one of these files, and is no module of a project above that has. */
  isTopOf(...names: string[]): boolean {
    return this.has(...names) && !this.above().some((folder) => folder.has(...names));
  }

  /** The root is held to its tests even with none, so that their lack shows. Elsewhere that would be noise. */
  needsTests(pattern: RegExp): boolean {
    const isWithin = (folder: Folder): boolean => folder === this || folder.above().includes(this);
    return this.dir === "." || this.projects.values().some((folder) => isWithin(folder) && folder.hasTest(pattern));
  }

  hasTest(pattern: RegExp): boolean {
    return this.tests.some((path) => pattern.test(path));
  }

  /** The text of the first of its own tests that fits. */
  firstTest(pattern: RegExp): string | undefined {
    const path = this.tests.find((one) => pattern.test(one));
    return path && this.text(posix.relative(`/${this.dir}`, `/${path}`));
  }

  canRun(command: string): boolean {
    const [program = ""] = command.split(" ");
    const PATH = variables().PATH ?? "";
    for (const folder of program.includes("/") ? ["."] : PATH.split(":"))
      dependsOn(posix.resolve(this.path, folder, program));
    return Bun.which(program, { PATH, cwd: this.path }) !== null;
  }

  /** The first spelling whose program this machine has, or else the first. */
  runnable(...spellings: (string | false)[]): string | undefined {
    const commands = spellings.filter((one) => one !== false);
    return commands.length > 1 ? (commands.find((one) => this.canRun(one)) ?? commands[0]) : commands[0];
  }
}
