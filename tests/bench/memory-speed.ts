import { SEED, seeded } from "../support/random.ts";
import { until } from "../support/sandbox.ts";
import { standingTokens } from "../support/tokens.ts";
import { pushTo, rutterWith } from "./rutter.ts";
import { emptyBinary, interleaved, median, quantile, timed, timeToToolList } from "./timing.ts";
import { zikaronWith } from "./zikaron.ts";

/** Fills a store with recombined lessons. Sharing the prompts' words, they are the hard case for an index. */
export function grownTo(count, memories, sets) {
  const random = seeded(SEED);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const pool = sets.flatMap((set) => set.memories);
  const words = () => pick(pool).gist.split(" ");
  const sentence = () => pick(pick(pool).content.split(/(?<=\.) /));
  const added = Array.from({ length: count - memories.length }, (_, at) => ({
    key: `added-${at}`,
    gist: [...words().slice(0, 9), ...words().slice(-9)].join(" "),
    content: `${sentence()} ${sentence()} ${sentence()} Seen in job_${at}.`,
  }));
  return [...memories, ...added];
}

/** A service that has just started is busy for a moment, which would count against whoever is timed next. */
const SETTLE_MS = 700;

const ms = (times) => `${median(times).toFixed(1)} ms`;

function ratioRow(job, ours, theirs, target) {
  const ratio = median(theirs) / median(ours);
  const goal = target && { target: `${target}x`, met: ratio >= target };
  return { job, rutter: ms(ours), zikaron: ms(theirs), ratio: `${ratio.toFixed(1)}x`, ...goal };
}

async function residentMegabytes({ box }) {
  return Math.round((await box.json(["service", "status"])).memory_bytes / 1e6);
}

async function againstPeer(rutter, memories, texts) {
  await using zikaron = await zikaronWith(memories);
  const empty = { ...rutter, hook: [await emptyBinary()] };
  const each = (measure) => ({
    rutter: (input) => measure(rutter, input),
    zikaron: (input) => measure(zikaron, input),
  });
  const push = (tool, text) => pushTo(tool, text).ms;

  const warm = await interleaved(texts, { ...each(push), empty: (text) => push(empty, text) });
  const search = await interleaved(
    texts,
    each((tool, text) => timed(() => tool.search(text))),
  );
  const start = await interleaved(texts.slice(0, 11), each(timeToToolList));
  const cold = await interleaved(
    texts.filter((_, at) => at % 18 === 0),
    each(async (tool, text) => {
      await tool.stop();
      const time = push(tool, text);
      await tool.search(text);
      await Bun.sleep(SETTLE_MS);
      return time;
    }),
  );
  console.table([
    ratioRow("prompt hook, warm", warm.rutter, warm.zikaron, 6),
    ratioRow("prompt hook, service cold", cold.rutter, cold.zikaron, 30),
    ratioRow("MCP start to tool list", start.rutter, start.zikaron, 20),
    ratioRow("MCP search", search.rutter, search.zikaron),
  ]);
  const floor = (median(warm.rutter) / median(warm.empty)).toFixed(1);
  console.log(`An empty Bun binary takes ${ms(warm.empty)}; the warm hook takes ${floor}x that.\n`);
}

async function atScale(small, large, count, texts) {
  const both = (inputs, measure) =>
    interleaved(inputs, { small: (input) => measure(small, input), large: (input) => measure(large, input) });
  const command =
    (...args) =>
    ({ box }, text) =>
      timed(() => box.json([...args, ...(args.at(-1) === "--" ? [text] : [])]));
  const few = texts.filter((_, at) => at % 10 === 0);
  const jobs = {
    "prompt hook, warm": await both(texts, (tool, text) => pushTo(tool, text).ms),
    "session-start hook": await both(few, ({ box }) => timed(() => box.hook({ hook_event_name: "SessionStart" }))),
    "MCP search": await both(texts, (tool, text) => timed(() => tool.search(text))),
    "CLI search": await both(few, command("memory", "search", "--")),
    "CLI list": await both(few, command("memory", "list")),
    "MCP remember": await both(few, ({ mcp }, text) =>
      timed(() => mcp.call("memory_remember", { gist: text.slice(0, 120), content: text })),
    ),
  };
  await Bun.sleep(3000);
  const idle = [await residentMegabytes(small), await residentMegabytes(large)];
  jobs["prompt hook, service cold"] = await both(few, async (tool, text) => {
    await tool.stop();
    const time = pushTo(tool, text).ms;
    await until(async () => (await tool.box.json(["service", "status"])).running, "the service is up");
    await Bun.sleep(SETTLE_MS);
    return time;
  });

  const spread = (times) => `${ms(times)} (p95 ${quantile(times, 0.95).toFixed(1)})`;
  console.table(
    Object.entries(jobs).map(([job, times], at) => {
      const ratio = median(times.large) / median(times.small);
      const goal = at === 0 && { target: "at most 2x", met: ratio <= 2 };
      return {
        job,
        "130 memories": spread(times.small),
        [`${count} memories`]: spread(times.large),
        ratio: `${ratio.toFixed(2)}x`,
        ...goal,
      };
    }),
  );
  console.log(`Importing ${count} memories took ${(large.importMs / 1000).toFixed(0)} s.`);
  console.log(`The idle service holds ${idle[0]} MB, and ${idle[1]} MB with ${count} memories (target: under 200).`);
}

export async function memorySpeed(sets, { count, withPeer }) {
  const [{ name, memories, prompts }] = sets;
  const texts = prompts.map(({ text }) => text);
  console.log(`\nSpeed on ${name}: medians of whole processes, interleaved.`);
  await using small = await rutterWith(memories);
  if (withPeer) await againstPeer(small, memories, texts);
  await using large = await rutterWith(grownTo(count, memories, sets));
  await atScale(small, large, count, texts);
  console.log(
    `Tool definitions and the write policy take ${await standingTokens(small.box)} tokens (target: under 1,500).`,
  );
}
