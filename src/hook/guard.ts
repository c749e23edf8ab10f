import { flagValue } from "../base/role-flags.ts";
import { isQuiet } from "../guard/quiet.ts";
import { harnessNamed } from "../harness/index.ts";
import { readPayload } from "./payload.ts";

export async function main(args: string[]): Promise<void> {
  const payload = await readPayload();
  const glance = harnessNamed(flagValue(args, "harness"))?.glance(payload.value);
  if (glance?.comingAction && isQuiet(glance.comingAction, glance)) process.exit(0);
  await (await import("./main.ts")).main(args, "guards", payload);
}
