// Most tool calls concern no component, and end here, before any feature's own code is loaded.
import { concernedBy } from "./concerns.ts";
import { startHook } from "./start.ts";

export async function main(args: string[]): Promise<void> {
  // Compiling a loop that runs a few hundred times costs more than it saves.
  Bun.unsafe.setJITPolicy(10);
  const { harness, components: given, payload, dir } = await startHook(args, "guards");
  const glance = harness?.glance(payload.value);
  const components = glance ? await concernedBy(given, glance, dir ?? glance.cwd) : given;
  if (components === undefined) process.exit(0);
  await (await import("./output.ts")).answer(harness, components, dir, payload);
}
