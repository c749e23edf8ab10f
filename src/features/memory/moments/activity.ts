import { startOf } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { redact } from "../../../core/secrets/redaction.ts";
import { openMarks } from "../../../core/store/marks.ts";

export const REQUEST = "request";

/** Redacted before it is cut, so that no credential is cut short of being recognised. */
export const safely = (text: string, limit: number): string =>
  startOf(
    redact(startOf(text, limit + 1000))
      .replace(/\s+/g, " ")
      .trim(),
    limit,
  );

/** "Yes", "go on" and slash commands state no goal. */
export function noteRequest(text: string, { project, resources, actor }: Context): void {
  if (text.trim().length < 12 || /^\/\S+\s*$/.test(text)) return;
  bestEffort(project, "handoff", () => {
    const request = safely(text, 240);
    if (resources.use(openMarks).add(actor, REQUEST, ["first"], request).length === 0) {
      resources.use(openMarks).set(actor, REQUEST, "last", request);
    }
  });
}
