import { userConfigDir } from "../base/user-dirs.ts";

export const PROJECT_CONFIG = ".rutter/config.toml";

export const configPaths = (root: string): [user: string, project: string] => [
  `${userConfigDir()}/config.toml`,
  `${root}/${PROJECT_CONFIG}`,
];
