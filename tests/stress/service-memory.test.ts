import { expect, test } from "bun:test";
import { join } from "node:path";
import { askService, hookJob, socketOf } from "../support/service.ts";
import { WholeProject } from "../support/whole-project.ts";
import { report, sized } from "./size.ts";

const COUNT = sized(500, 100_000);
const STAGES = 5;
/** Over four fifths of the full form, a leak of 200 bytes a request would pass this. */
const LEEWAY_MB = sized(30, 15);

const linesOf = async (file) =>
  Bun.JSONL.parse(await Bun.file(join(import.meta.dir, "../bench/data/memory-retail", file)).text());

test("the service's memory is flat", async () => {
  // With the optimisers, as people run it.
  await using box = await WholeProject.stocked({
    model: true,
    env: { BUN_JSC_useDFGJIT: "1", BUN_JSC_jitPolicyScale: "0.1" },
  });
  await box.import(
    (await linesOf("memories.jsonl")).slice(0, sized(20, 130)).map(({ gist, content }) => ({ gist, content })),
  );
  const prompts = await linesOf("prompts.jsonl");
  const started = await box.json(["service", "start"]);

  function jobFor(at) {
    // No two are alike, so that nothing which is kept by text or by session stays small.
    const text = `${prompts[at % prompts.length].text} ticket_${at.toString(36)}`;
    const hook = (payload) => hookJob({ session_id: `s${at}`, cwd: box.repo, ...payload });
    const search = (operation) => ({
      kind: "operation",
      root: box.repo,
      operation,
      input: { query: text },
      actor: `mcp:${at}`,
    });
    const call = {
      tool_name: "Bash",
      tool_input: { command: `npm test ticket_${at - (at % 5)}` },
      session_id: `s${at - (at % 5)}`,
    };
    return [
      hook({ hook_event_name: "UserPromptSubmit", prompt: text }),
      hook({ hook_event_name: "PreToolUse", ...call }),
      hook({ hook_event_name: "PostToolUseFailure", ...call, error: `Exit code 1\n${text}` }),
      search("memory_search"),
      search("knowledge_search"),
    ][at % 5];
  }

  const megabytes = [];
  let answered = 0;
  for (let at = 1; at <= COUNT; at++) {
    const job = jobFor(at);
    const reply = await askService(box, socketOf(started, job.kind === "hook" ? "hooks" : "search"), job);
    answered += Number(typeof reply === "object");
    if (at % (COUNT / STAGES) > 0) continue;
    // It collects its garbage once it has been idle for a second.
    await Bun.sleep(sized(at === COUNT ? 2500 : 0, 4000));
    const status = await box.json(["service", "status"]);
    expect(status.pids).toEqual(started.pids);
    megabytes.push(Math.round(status.memory_bytes / 1e6));
  }
  // One that was held up declines a hook, but never a search.
  expect(answered).toBeGreaterThan((2 * COUNT) / 5);
  report(`The service held ${megabytes.join(", ")} MB after each ${COUNT / STAGES} requests.`);
  expect(megabytes.at(-1) - megabytes[0]).toBeLessThan(LEEWAY_MB);
});
