// Finding personal memories from a project. They never enter its store, so they are in none of its exports and backups.
import { Failure, usageFailure } from "../../core/base/failure.ts";
import { type Context, Resources } from "../../core/operation/context.ts";
import { type Operation, perform } from "../../core/operation/operation.ts";
import { withPersonal } from "../../core/operation/personal.ts";
import { bestEffort, logFailure } from "../../core/project/log.ts";
import { personalBeside } from "../../core/project/personal.ts";
import type { Project } from "../../core/project/project.ts";
import type { Memory } from "./record.ts";
import { MemoryView } from "./view.ts";

/** For what adds to a project's own answer, which a broken personal store must not cost. The doctor reports that. */
export function readPersonal<T>(project: Project, read: (view: MemoryView) => T): T | undefined {
  const personal = personalBeside(project);
  if (!personal) return undefined;
  return bestEffort(project, "personal memory", () => {
    using resources = new Resources(personal);
    return read(new MemoryView({ project: personal, resources, surface: "hook" }));
  });
}

/** As `readPersonal`, for a whole operation. */
export const askPersonal = <Input, Output>(
  operation: Operation<Input, Output>,
  input: Input,
  context: Context,
): Promise<Output | undefined> | undefined =>
  withPersonal(context, (personal) => perform(operation, input, personal))?.catch((error) => {
    logFailure(context.project, "personal memory", error);
    return undefined;
  });

/** By its whole id, from the project's memories or else the person's. */
export const getAnywhere = (view: MemoryView, id: string): Memory | undefined =>
  view.get(id) ?? readPersonal(view.context.project, (personal) => personal.get(id));

/** Whether an id, or the start of one, names a personal memory. */
export function isPersonalId(context: Context, id: string): boolean {
  const personal = readPersonal(context.project, (view) => view.find(id));
  if (!personal) return false;
  const own = new MemoryView(context).find(id);
  if (own && own.id !== personal.id)
    throw new Failure("ambiguous_id", `${id} starts several ids (${own.id}, ${personal.id}). Give one.`);
  // One that was exported and imported has its id in both, and is the project's here.
  return !own;
}

/** Defines an operation on one memory, which runs in the store that holds it. */
export const defineById = <Input extends { id: string }, Output>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> => ({
  ...operation,
  run: (input, context) =>
    (isPersonalId(context, input.id) && withPersonal(context, (personal) => perform(operation, input, personal))) ||
    operation.run(input, context),
});

export function refuseAnchors({ project }: Context, anchors: string[]): void {
  if (project.isPersonal && anchors.length > 0)
    throw usageFailure("A personal memory has no files or commands, which belong to a project. Name them in its text.");
}
