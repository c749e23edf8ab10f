import { answer } from "./output.ts";
import { startHook } from "./start.ts";

export async function main(args: string[]): Promise<void> {
  const { harness, components, dir, payload } = await startHook(args, "memory");
  await answer(harness, components, dir, payload);
}
