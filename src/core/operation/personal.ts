// Running operations on a person's own store, from whichever project they are in.
import * as v from "valibot";
import { personalBeside, placeForPersonal } from "../project/personal.ts";
import type { Project } from "../project/project.ts";
import { type Context, Resources } from "./context.ts";
import { type Operation, perform } from "./operation.ts";
import { switchedOff } from "./schemas.ts";

type Work<T> = (personal: Context) => T | Promise<T>;

/** Its databases are closed afterwards even in the service, which would not notice a restore waiting for them. */
async function within<T>(project: Project, context: Context, work: Work<T>): Promise<T> {
  using resources = new Resources(project);
  const { service } = context;
  return await work({
    ...context,
    project,
    resources,
    transcripts: async () => [],
    service: service && ((operation, input, actor) => service(operation, input, actor, project)),
  });
}

/** Undefined for someone who has no personal store. */
export function withPersonal<T>(context: Context, work: Work<T>): Promise<T> | undefined {
  const project = personalBeside(context.project);
  return project && within(project, context, work);
}

/** Gives an operation the field `personal`, with which it works on the person's store instead of the project's. */
export function orPersonal<Input, Output>(
  operation: Operation<Input, Output>,
  help: string,
): Operation<Input & { personal: boolean }, Output> {
  type Given = Input & { personal: boolean };
  return {
    ...operation,
    input: v.strictObject({ ...operation.input.entries, personal: switchedOff }) as Operation<Given>["input"],
    cli: { ...operation.cli, help: { ...operation.cli?.help, personal: help } },
    run: (input, context) =>
      input.personal
        ? within(placeForPersonal(), context, (personal) => perform(operation, input, personal))
        : operation.run(input, context),
  };
}
