import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { counted } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { ensureState } from "../../core/project/state.ts";
import type { ServiceStatus } from "./control.ts";

const control = () => import("./control.ts");

function renderStatus(status: ServiceStatus | { running: false }): string {
  if (!status.running) return "The service is not running. It starts by itself when it is needed.";
  const { pids, version, model, backlog, memory_bytes } = status;
  return [
    `The service is running: ${pids.length > 1 ? "processes" : "process"} ${pids.join(" and ")}, version ${version}, ${Math.round(memory_bytes / 1e6)} MB.`,
    `Model ${model.name} is ${model.state}${backlog ? `; ${counted(backlog, "passage")} to embed` : ""}.`,
    ...(model.problem ? [model.problem] : []),
  ].join("\n");
}

const status = defineOperation({
  name: "service_status",
  summary: "Say whether the service runs, without starting it.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: async (_input, { project }) => (await control()).currentStatus(project),
  render: renderStatus,
});

const start = defineOperation({
  name: "service_start",
  summary: "Start the service, and return when its model is ready.",
  tier: "shell",
  input: v.strictObject({}),
  async run(_input, context) {
    (await control()).requireEnabled(context.project);
    ensureState(context.project);
    await (await import("../setup/init.ts")).fetchModel(context);
    const started = await (await control()).startService(context.project);
    if (started.model.state === "ready") return started;
    throw new Failure("model_unavailable", started.model.problem ?? "The model did not load. Run `rutter doctor`.");
  },
  render: renderStatus,
});

const stop = defineOperation({
  name: "service_stop",
  summary: "Stop the service, which all your projects share, and return when it is gone.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: async () => ({ stopped: await (await control()).stopService() }),
  render: ({ stopped }) => (stopped ? "The service has stopped." : "The service was not running."),
});

export const SERVICE_COMMANDS = [status, start, stop];
