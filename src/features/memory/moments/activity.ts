// The little that is noted as a session goes, for its handoff.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { statIfThere } from "../../../core/base/files.ts";
import { startOf } from "../../../core/base/words.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { EventOf } from "../../../core/operation/events.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { redact } from "../../../core/secrets/credentials.ts";
import { openMarks } from "../../../core/store/marks.ts";

export const REQUEST = "request";
export const EDITED = "edited";

/** Redacted before it is cut, so that no credential is cut short of being recognised. */
export const safely = (text: string, limit: number): string =>
  startOf(
    redact(startOf(text, limit + 1000))
      .replace(/\s+/g, " ")
      .trim(),
    limit,
  );

/** "Yes", "go on" and slash commands state no goal. */
export function noteRequest(text: string, { project, resources, actor, isTrial }: Context): void {
  if (isTrial || text.trim().length < 12 || /^\/\S+\s*$/.test(text)) return;
  bestEffort(project, "handoff", () => {
    const request = safely(text, 240);
    if (resources.use(openMarks).add(actor, REQUEST, ["first"], request).length === 0) {
      resources.use(openMarks).set(actor, REQUEST, "last", request);
    }
  });
}

export function noteEdit({ path, cwd }: EventOf<"after-edit">, { resources, actor, isTrial }: Context): undefined {
  const whole = resolve(cwd, path);
  if (!isTrial)
    resources.use(openMarks).set(sessionOf(actor), EDITED, statIfThere(whole) ? realpathSync(whole) : whole, "");
}
