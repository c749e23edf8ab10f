import { dirname, join, relative } from "node:path";
import { sha256 } from "../../core/base/digest.ts";
import { readText } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { isTrusted, type TrustItem } from "../../core/project/trust.ts";
import type { Guardrail } from "./model.ts";

/** A script and the files that it imports by a relative path, each with its digest. */
function scriptDigests(root: string, script: string): string[] {
  const files = new Set([join(root, script)]);
  const digests: string[] = [];
  for (const file of files) {
    try {
      const text = readText(file) ?? "";
      digests.push(`${relative(root, file)} sha256:${sha256(text)}`);
      const imports = /\.[cm]?[jt]sx?$/.test(file)
        ? new Bun.Transpiler({ loader: file.endsWith("x") ? "tsx" : "ts" }).scanImports(text)
        : [];
      for (const { path } of imports) if (path.startsWith(".")) files.add(Bun.resolveSync(path, dirname(file)));
    } catch {
      // It will not load either, and the digest changes once it does.
      digests.push(`${relative(root, file)} does not load`);
    }
  }
  return digests;
}

/** What `rutter trust` must approve before the rule runs, unless it has. */
export function waitingItem({ runs, check }: Guardrail, project: Project): TrustItem | undefined {
  if (!runs) return undefined;
  const item = check === "custom" ? { ...runs, value: scriptDigests(project.root, runs.value).join("\n") } : runs;
  return isTrusted(project, item) ? undefined : item;
}

/** A script can change in the middle of a session, and its rule must not fall silent unnoticed. */
export const lapsedAmong = (rules: Guardrail[], project: Project): string[] =>
  rules
    .filter((rule) => waitingItem(rule, project))
    .map(
      ({ name }) => `The guardrail ${name} is passed over until the user reads its script and runs \`rutter trust\`.`,
    );
