// Prompts and lessons both use the project's name, and it says nothing of what either is about.
import { basename, join } from "node:path";
import { dependsOn, fileCache } from "../../../core/base/file-cache.ts";
import { readOwn } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";

const ORIGIN = /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(\S+)/m;

const patterns = fileCache<RegExp | undefined>();

/** Its folder's name and its origin's, however they are cased or joined, but not inside a longer name such as `shop.yml`. */
function patternFor({ mainRoot, commonDir }: Project): RegExp | undefined {
  return patterns(mainRoot, () => {
    const config = commonDir && join(commonDir, "config");
    if (config) dependsOn(config);
    const [, origin = ""] = ORIGIN.exec((config && readOwn(config)) ?? "") ?? [];
    const names = [basename(mainRoot), origin.split(/[/:]/).findLast(Boolean) ?? ""]
      .map((name) =>
        name
          .replace(/\.git$/, "")
          .split(/[ ._-]+/)
          .filter(Boolean),
      )
      .filter((words) => words.length > 0)
      .map((words) => words.map(RegExp.escape).join("[ ._-]?"));
    return names.length > 0 ? new RegExp(`(?<!\\w[.-]?)(?:${names.join("|")})(?:['’]s)?(?![.-]?\\w)`, "gi") : undefined;
  });
}

export function withoutOwnName(text: string, project: Project): string {
  const pattern = project.isPersonal ? undefined : patternFor(project);
  return pattern ? text.replace(pattern, " ") : text;
}
