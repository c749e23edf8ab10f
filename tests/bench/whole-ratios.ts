import { COMPONENT_NAMES } from "../../src/entry/registry/components.ts";
import { BINARY } from "../support/sandbox.ts";
import { msOf } from "./projects.ts";
import { pushTo } from "./rutter.ts";
import { interleaved, median, timeToToolList } from "./timing.ts";
import { pythonPeer, zikaronWith } from "./zikaron.ts";

/** As an install writes it. */
export const INSTALLED = ["--components", COMPONENT_NAMES.join()];

export async function printRatios(box, [{ memories, prompts }]) {
  const rows = [];
  async function compare(job, inputs, own, others) {
    const times = await interleaved(inputs, { own, ...others });
    for (const name of Object.keys(others)) {
      const [ours, theirs] = [median(times.own), median(times[name])];
      const ratio = ours < theirs ? `${(theirs / ours).toFixed(1)}x faster` : `${(ours / theirs).toFixed(2)}x its time`;
      rows.push({ job, against: name, rutter: ours.toFixed(1), other: theirs.toFixed(1), ratio });
    }
  }
  await using zikaron = await zikaronWith(memories);
  await box.json(["service", "start"]);
  await box.search("warm up");
  const rutter = {
    box,
    hook: [`${BINARY}-hook`, ...INSTALLED],
    server: [`${BINARY}-mcp`, ...INSTALLED],
    session: () => crypto.randomUUID(),
  };
  const push =
    (tool) =>
    ({ text }) =>
      pushTo(tool, text).ms;
  await compare("prompt hook", prompts, push(rutter), { "zikaron, 130 memories": push(zikaron) });
  const few = Array.from({ length: 9 });
  await compare("MCP start", few, () => timeToToolList(rutter), { zikaron: () => timeToToolList(zikaron) });

  const chimera = pythonPeer("chimera-memory", "0.26.4");
  const run =
    (...argv) =>
    () =>
      msOf(box, argv);
  const output = ["--output", box.path("../PR_EVIDENCE.md")];
  msOf(box, [chimera, "init"]);
  await compare("check -- true", few, run(BINARY, "check", "--", "true"), {
    "chimera wrap": run(chimera, "wrap", "--", "true"),
  });
  await compare("report", few, run(BINARY, "report", ...output), {
    "chimera xray": run(chimera, "xray", "generate", ...output),
  });
  console.table(rows);
}
