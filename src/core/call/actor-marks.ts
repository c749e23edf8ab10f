// What an actor has done or been shown, as hooks remember it.
import type { Context } from "../operation/context.ts";
import { bestEffort } from "../project/log.ts";
import { openMarks } from "../store/marks.ts";

/** The files that its own file tool has made, which guards and rules let it go on with. */
export const CREATED = "created";

/** False where the marks cannot be read. */
export const hasMark = ({ project, resources, actor }: Context, kind: string, key: string): boolean =>
  bestEffort(project, `${kind} marks`, () => resources.use(openMarks).get(actor, kind, key)) !== undefined;

export const addMarks = ({ resources, actor }: Context, kind: string, keys: string[]): unknown =>
  resources.use(openMarks).add(actor, kind, keys);
