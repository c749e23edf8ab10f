import * as v from "valibot";
import { defineOperation } from "../../core/operation/operation.ts";

export const demo = defineOperation({
  name: "demo",
  summary: "Watch the real thing work in a throwaway repository. Works offline too.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: async () => ({ transcript: await (await import("./play.ts")).play() }),
  render: ({ transcript }) => transcript.join("\n").trim(),
});
