import { readOwn } from "../../core/base/files.ts";
import { covers } from "../../core/base/globs.ts";
import type { Context } from "../../core/operation/context.ts";
import { effectsOf, surroundingsOf } from "../../core/operation/effects.ts";
import type { EventOf, Outcome, ToolAction } from "../../core/operation/events.ts";
import { inert } from "../../core/operation/frame.ts";
import { realOf } from "../../core/shell/disk.ts";
import { isRegenerable } from "../../core/shell/file-kinds.ts";
import { fixedPart, withStars } from "../../core/shell/paths.ts";
import { WHOLE_TREE } from "./checks/inputs.ts";
import { openClaimPath } from "./lookout.ts";
import type { OpenScope } from "./places.ts";

export function scopeWarning(
  action: ToolAction,
  event: EventOf<"before-tool">,
  { project, actor }: Context,
): Outcome | undefined {
  const path = openClaimPath(project, actor);
  if (!path) return undefined;
  const { id, root, scope, paths }: OpenScope = JSON.parse(readOwn(path) ?? "");
  const { writes, deletes } = effectsOf(action, surroundingsOf(event, project));
  const own = [...writes, ...deletes].filter(({ remote }) => !remote).map((effect) => realOf(effect.path, false));
  const outside = new Set(
    own
      .filter((whole) => whole.startsWith(`${root}/`) && fixedPart(whole) !== root)
      .map((whole) => withStars(whole.slice(root.length + 1)))
      .filter((file) => covers(WHOLE_TREE, file) && !covers(scope, file) && !isRegenerable(`/${file}`)),
  );
  if (outside.size === 0) return undefined;
  const files = [...outside].slice(0, 5).join(", ");
  return {
    context: inert(
      `Rutter: ${files} is outside the scope of your claim ${id} (${paths.join(" ")}). If the work needs it, lock the claim again with a wider scope.`,
    ),
  };
}
