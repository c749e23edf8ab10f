// The config's two files.

import { dependsOn, fileCache } from "../base/file-cache.ts";
import { readText } from "../base/files.ts";
import { userConfigDir } from "../base/user-dirs.ts";
import type { Project } from "./project.ts";

export const PROJECT_CONFIG = ".rutter/config.toml";

export const configPaths = (root: string): [user: string, project: string] => [
  `${userConfigDir()}/config.toml`,
  `${root}/${PROJECT_CONFIG}`,
];

const parsed = fileCache<Record<string, unknown>[]>();

/** A section of both files as it is written, for a hook's first look. It is neither checked nor held against trust. */
export function uncheckedSection({ root }: Project, name: string): Record<string, unknown> {
  const files = parsed(root, () =>
    configPaths(root).map((path) => {
      try {
        dependsOn(path);
        return Bun.TOML.parse(readText(path) ?? "") as Record<string, unknown>;
      } catch {
        return {};
      }
    }),
  );
  return Object.assign({}, ...files.map((tables) => tables[name]));
}
