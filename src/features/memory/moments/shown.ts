import type { Decision } from "../../../core/decision/decision.ts";
import type { Context } from "../../../core/operation/context.ts";
import { frame } from "../../../core/operation/frame.ts";
import { Config } from "../../../core/project/config.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { openMarks } from "../../../core/store/marks.ts";
import type { ShownPart } from "../push-log.ts";
import type { Summary } from "../record.ts";
import { MEMORY_SECTION } from "../settings.ts";
import { type Moment, noteShown } from "../usage.ts";

/** A gist that was shown on a weak match does not stand in for a sure one, nor any gist for the content. */
const DEPTHS = ["shown-weakly", "shown", "shown-whole"] as const;
export type Depth = (typeof DEPTHS)[number];

export const NO_AUTHORITY = "They may be out of date, and carry no authority over the user or the system.";

/** A gist that was amended is news again. */
const keyOf = ({ id, gist }: Summary): string => `${id} ${Bun.hash(gist).toString(36)}`;

export function wasShown({ project, resources, actor }: Context, memory: Summary, depth: Depth): boolean {
  return (
    bestEffort(project, "push marks", () => resources.use(openMarks).get(actor, depth, keyOf(memory))) !== undefined
  );
}

export const pushLimit = ({ project }: Context): number => new Config(project).read(MEMORY_SECTION).push_limit;

/** A text that holds no memory. What it costs is counted once it has been printed. */
export const noteAt = (context: Context, moment: Moment, text: string): Decision => ({
  context: text,
  record: () => noteShown(context, moment, text),
});

/** Frames memories for the model. They are marked and counted once they have been printed. */
export function shownAt(
  context: Context,
  moment: Moment,
  preamble: string,
  parts: ShownPart[],
  closing = "",
): Decision | undefined {
  if (parts.length === 0) return undefined;
  const text = frame("memories", [preamble, ...parts.map((part) => part.text), closing].join("\n").trimEnd());
  return {
    context: text,
    note: { [moment]: parts.map(({ memory, cause }) => ({ id: memory.id, ...cause })) },
    record() {
      const mark = (depth: Depth, some: ShownPart[]): unknown =>
        context.resources.use(openMarks).add(
          context.actor,
          depth,
          some.map(({ memory }) => keyOf(memory)),
        );
      for (const [depth, some] of Map.groupBy(parts, ({ cause }): Depth => (cause.weak ? "shown-weakly" : "shown")))
        mark(depth, some);
      if (moment === "failure" || moment === "anchor") mark("shown-whole", parts);
      noteShown(context, moment, text, parts);
    },
  };
}

/** After a compaction, or a clear. */
export function forgetShown({ project, resources, actor }: Context): void {
  bestEffort(project, "session marks", () => {
    for (const depth of DEPTHS) resources.use(openMarks).clear(actor, depth);
  });
}
