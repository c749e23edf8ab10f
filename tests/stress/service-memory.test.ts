import { expect, test } from "bun:test";
import { join } from "node:path";
import { post } from "../../src/entry/service/client.ts";
import { WholeProject } from "../support/whole-project.ts";
import { report, sized } from "./size.ts";

const COUNT = sized(500, 100_000);
const STAGES = 5;
/** Over four fifths of the full form, a leak of 200 bytes a request would pass this. */
const LEEWAY_MB = sized(30, 15);

const linesOf = async (file) =>
  Bun.JSONL.parse(await Bun.file(join(import.meta.dir, "../bench/data/memory-retail", file)).text());

test("the service's memory is flat", async () => {
  await using box = await WholeProject.stocked({ model: true });
  await box.import(
    (await linesOf("memories.jsonl")).slice(0, sized(20, 130)).map(({ gist, content }) => ({ gist, content })),
  );
  const prompts = await linesOf("prompts.jsonl");
  const { pid, build } = await box.json(["service", "start"]);

  function jobFor(at) {
    // No two are alike, so that nothing which is kept by text or by session stays small.
    const text = `${prompts[at % prompts.length].text} ticket_${at.toString(36)}`;
    const hook = (payload) => ({
      kind: "hook",
      call: {
        harness: "claude-code",
        components: "memory",
        payload: { session_id: `s${at}`, cwd: box.repo, ...payload },
      },
    });
    const search = (operation) => ({ kind: "operation", operation, input: { query: text }, actor: `mcp:${at}` });
    return [
      hook({ hook_event_name: "UserPromptSubmit", prompt: text }),
      hook({
        hook_event_name: "PostToolUseFailure",
        tool_name: "Bash",
        tool_input: { command: "make" },
        error: `Exit code 1\n${text}`,
      }),
      search("memory_search"),
      search("knowledge_search"),
    ][at % 4];
  }

  const megabytes = [];
  for (let at = 1; at <= COUNT; at++) {
    const request = { job: jobFor(at), root: box.repo, build, deadline: Date.now() + 20_000 };
    expect(await post({ stateDir: box.state }, "/work", request, 20_000)).toHaveProperty("result");
    if (at % (COUNT / STAGES) > 0) continue;
    // It collects its garbage once it has been idle for a second.
    await Bun.sleep(sized(0, 4000));
    const status = await box.json(["service", "status"]);
    expect(status.pid).toBe(pid);
    megabytes.push(Math.round(status.memory_bytes / 1e6));
  }
  report(`The service held ${megabytes.join(", ")} MB after each ${COUNT / STAGES} requests.`);
  expect(megabytes.at(-1) - megabytes[0]).toBeLessThan(LEEWAY_MB);
});
