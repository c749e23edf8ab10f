// The earlier content of files, as files.

import type { Stats } from "node:fs";
import { mkdirSync, rmSync } from "node:fs";
import { once } from "../base/once.ts";
import { git, SLOW } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { statOf } from "../shell/disk.ts";
import type { FileChange } from "./change.ts";
import { copiesDir, copyPath } from "./copies.ts";
import type { Difference, Origin } from "./mark.ts";
import { textAt } from "./texts.ts";

export interface ObservedChange extends FileChange {
  origin: Origin;
  /** Of the file as it is judged. */
  stats: Stats | undefined;
  /** A file that holds the old bytes, with the old mode. Undefined where none was kept. */
  original(): string | undefined;
}

export class Originals implements Disposable {
  private readonly folders: string[] = [];

  constructor(private readonly project: Project) {}

  /** Nothing is read until it is asked for. */
  changesOf(files: Pick<Difference, "path" | "origin">[]): ObservedChange[] {
    const { project } = this;
    const checkedOut = once(() => this.checkOut(files));
    return files.map(({ path, origin }) => {
      const found = statOf(`${project.root}/${path}`);
      const stats = found?.isDirectory() ? undefined : found;
      const original = (): string | undefined => {
        const file =
          origin && ("version" in origin ? `${checkedOut()}/${path}` : copyPath(project, path, origin.signature));
        return file && statOf(file) ? file : undefined;
      };
      const before = once(() => {
        const file = original();
        if (origin && !file) throw new Error(`no copy of ${path} was kept`);
        return file && textAt(file);
      });
      const after = once(() => textAt(`${project.root}/${path}`));
      return { path, origin, existed: origin !== null, exists: stats !== undefined, stats, original, before, after };
    });
  }

  [Symbol.dispose](): void {
    for (const folder of this.folders) rmSync(folder, { recursive: true, force: true });
  }

  /** Through an index of its own, so that filters and line ends give the bytes that a checkout would. */
  private checkOut(files: Pick<Difference, "path" | "origin">[]): string {
    const folder = `${copiesDir(this.project)}/${crypto.randomUUID()}`;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.folders.push(folder);
    const input = files.map(({ path, origin }) =>
      origin && "version" in origin ? `${origin.version}\t${path}\0` : "",
    );
    const options = { ...SLOW, index: `${folder}/index` };
    const whole = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.hooksPath=/dev/null"];
    git(this.project.root, [...whole, "update-index", "-z", "--index-info"], { ...options, input: input.join("") });
    git(this.project.root, [...whole, "checkout-index", "--all", "--force", `--prefix=${folder}/files/`], options);
    return `${folder}/files`;
  }
}
