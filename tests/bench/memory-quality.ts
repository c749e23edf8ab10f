import { answersOf, rutterWith } from "./rutter.ts";
import { measure, QUALITY_TARGETS } from "./sets.ts";
import { zikaronWith } from "./zikaron.ts";

export async function memoryQuality(sets, { withPeer }) {
  const contenders = {
    rutter: rutterWith,
    "rutter, no model": (memories) => rutterWith(memories, { model: false }),
    ...(withPeer && { zikaron: zikaronWith }),
  };
  const rows = [{ set: "target", tool: "", ...QUALITY_TARGETS }];
  for (const { name, heldOut, memories, prompts } of sets) {
    for (const [title, start] of Object.entries(contenders)) {
      await using tool = await start(memories);
      const scores = Object.entries(measure(await answersOf(tool, prompts)));
      rows.push({
        set: heldOut ? `${name} (held out)` : name,
        tool: title,
        ...Object.fromEntries(scores.map(([measured, score]) => [measured, Number(score.toFixed(3))])),
        ...(title === "rutter" && { met: scores.every(([measured, score]) => score >= QUALITY_TARGETS[measured]) }),
      });
    }
  }
  console.log("\nQuality: search over MCP, and the push from the hook with each prompt in a session of its own.");
  console.table(rows);
}
