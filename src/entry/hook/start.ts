import { flagValue } from "../../core/base/role-flags.ts";
import type { Harness } from "../../harness/harness.ts";
import { harnessNamed } from "../../harness/index.ts";
import { type Payload, readPayload } from "./payload.ts";

/** Returns only for a payload in the common form that is this hook's to answer. */
export async function startHook(
  args: string[],
  byDefault: string,
): Promise<{ harness?: Harness; components: string; dir?: string; payload: Payload }> {
  const payload = await readPayload();
  const harness = harnessNamed(flagValue(args, "harness"));
  const dir = flagValue(args, "project") ?? harness?.launchDir();
  let components = flagValue(args, "components") ?? byDefault;
  if (harness && flagValue(args, "scope") === "user") {
    components = await (await import("./user-wide.ts")).usersComponents(harness, components, payload.value);
    if (!components) process.exit(0);
  }
  if (harness?.adapter) await (await import("./adapted.ts")).answerAdapted(harness, components, dir, payload);
  return { harness, components, dir, payload };
}
