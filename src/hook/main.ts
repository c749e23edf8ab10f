import { flagValue } from "../base/role-flags.ts";
import { answer } from "./output.ts";
import { startHook } from "./start.ts";

export async function main(args: string[]): Promise<void> {
  const components = flagValue(args, "components") ?? "memory";
  const { harness, dir, payload } = await startHook(args, components);
  await answer(harness, components, dir, payload);
}
