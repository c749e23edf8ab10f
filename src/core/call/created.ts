// The files that an agent's own file tool has made, which guards and rules let it go on with.
import type { Context } from "../operation/context.ts";
import { bestEffort } from "../project/log.ts";
import { openMarks } from "../store/marks.ts";

const CREATED = "created";

export const wasCreatedBy = ({ project, resources, actor }: Context, path: string): boolean =>
  bestEffort(project, "guard marks", () => resources.use(openMarks).get(actor, CREATED, path)) !== undefined;

export const noteCreated = ({ resources, actor }: Context, paths: string[]): unknown =>
  resources.use(openMarks).add(actor, CREATED, paths);
