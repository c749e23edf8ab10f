import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import fc from "fast-check";
import { dot, pooled } from "../../src/core/retrieval/vector-math.ts";
import { planGroups } from "../../src/features/memory/consolidation/plan.ts";
import { holds } from "../support/property.ts";
import { Sandbox } from "../support/sandbox.ts";

const RECORDS = [
  {
    key: "anchor",
    tier: "long_term",
    gist: "Integration tests hang when the Postgres container is down.",
    content: "Run make db-up first.",
  },
  {
    key: "hang",
    gist: "Integration tests hang without the Postgres container.",
    content: "make db-up starts the container.",
  },
  {
    key: "helm1",
    gist: "Staging deploy fails while a Helm release is stuck in pending-upgrade.",
    content: "Run helm rollback.",
    files: ["chart.yaml"],
  },
  { key: "noise", gist: "Renamed a variable this morning.", content: "Nothing more." },
  {
    key: "helm2",
    gist: "A Helm release stuck in pending-upgrade fails the staging deploy.",
    content: "Run helm rollback, never delete.",
  },
  { key: "decision", kind: "decision", gist: "Staging deploy uses a Helm release.", content: "It is what we know." },
];

async function consolidator(box) {
  const mcp = await box.mcp({ args: ["--mode", "consolidator"] });
  const verb = async (name, input = {}) => {
    const { text, isError } = await mcp.call(`memory_${name}`, input);
    return isError ? { error: text.split(":")[0] } : JSON.parse(text);
  };
  return { ...mcp, verb };
}

async function stocked(options, records = RECORDS) {
  const box = new Sandbox(options);
  box.write("chart.yaml", "name: shop\n");
  await box.import(records);
  const dump = async () => Bun.JSONL.parse((await box.run(["memory", "export"])).stdout);
  return Object.assign(box, { dump, ids: Object.fromEntries((await dump()).map(({ key, id }) => [key, id])) });
}

test.each([true, false])(
  "a run merges, promotes and discards what it is served, and can all be undone (model: %p)",
  async (model) => {
    await using box = await stocked({ model });
    const { anchor, hang, helm1, helm2, noise, decision } = box.ids;
    const said = async () =>
      (await box.dump())
        .slice(0, RECORDS.length)
        .map(({ gist, content, state, tier, superseded_by }) => [gist, content, state, tier, superseded_by]);
    const before = await said();
    const plan = (await box.json(["memory", "consolidation"])).groups.map((group) => [group.anchor, group.members]);
    expect(plan).toEqual([
      [anchor, [hang]],
      [null, [helm1, helm2]],
      [null, [noise]],
    ]);
    box.write("chart.yaml", "apiVersion: v2\n");

    await using worker = await consolidator(box);
    const { verb } = worker;
    expect((await worker.client.listTools()).tools.map(({ name }) => name)).toEqual(
      ["next_group", "next_part", "merge", "promote", "discard"].map((name) => `memory_${name}`),
    );
    const { group_id } = await verb("next_group");
    const text = { gist: "Tests hang without Postgres.", content: "make db-up" };
    expect(await verb("discard", { group_id, absorb: [noise], reason: "x" })).toEqual({ error: "not_in_group" });
    expect(await verb("discard", { group_id, absorb: [anchor], reason: "x" })).toEqual({ error: "not_in_group" });
    expect(await verb("discard", { group_id: group_id + 2, absorb: [noise], reason: "x" })).toEqual({
      error: "group_unknown",
    });
    expect(await verb("merge", { group_id, absorb: [hang], target: decision, ...text })).toEqual({
      error: "bad_merge_target",
    });
    const merged = await verb("merge", { group_id, absorb: [hang], target: anchor, ...text });
    expect(merged).toMatchObject({ id: anchor, version: 2, group_complete: true });
    expect(await verb("merge", { group_id, absorb: [hang], target: anchor, ...text })).toEqual({
      error: "group_complete",
    });

    const second = await verb("next_group");
    expect(second).toMatchObject({
      anchor: null,
      journal_entries: [{ id: helm1, stale: "chart.yaml has changed" }, { id: helm2 }],
      remaining_groups: 1,
    });
    const promoted = await verb("promote", {
      group_id: second.group_id,
      absorb: [helm1, helm2],
      gist: "Helm sticks.",
      content: "Roll back.",
    });
    await verb("discard", { group_id: (await verb("next_group")).group_id, absorb: [noise], reason: "Progress." });
    const { done, run_id } = await verb("next_group");
    expect(done).toBe(true);
    expect((await box.json(["memory", "list"])).results.map(({ id }) => id).sort()).toEqual(
      [anchor, promoted.id, decision].sort(),
    );
    expect((await box.json(["memory", "review"])).results).toMatchObject([{ id: promoted.id }]);

    await box.json(["memory", "undo", String(merged.step)]);
    await box.json(["memory", "undo", "--run", String(run_id)]);
    expect(await said()).toEqual(before);
    expect((await box.dump()).at(-1)).toMatchObject({ id: promoted.id, state: "retired" });
    expect((await box.json(["memory", "review"])).results).toMatchObject([{ id: helm1 }]);
    await box.json(["memory", "restore", anchor, "2"]);
    expect((await said())[0]).toEqual([text.gist, text.content, "live", "long_term", null]);
  },
);

test("a merge keeps the mark of a stale entry, and so does its undoing after a confirmation", async () => {
  await using box = await stocked({ model: false }, [RECORDS[2]]);
  box.write("chart.yaml", "name: another-chart\n");
  await box.import([{ ...RECORDS[4], tier: "long_term", files: ["chart.yaml"] }]);
  const stale = async () => (await box.json(["memory", "review"])).results.map(({ key }) => key);
  await using worker = await consolidator(box);
  const { group_id } = await worker.verb("next_group");
  const [{ id: absorbed }, { id: target }] = await box.dump();
  const { step } = await worker.verb("merge", {
    group_id,
    target,
    absorb: [absorbed],
    gist: "Helm sticks.",
    content: "Roll back.",
  });
  expect(await stale()).toEqual(["helm2"]);
  box.write("chart.yaml", "kind: a-third\n");
  await box.json(["memory", "confirm", target]);
  await box.json(["memory", "undo", String(step)]);
  expect((await stale()).sort()).toEqual(["helm1", "helm2"]);
});

test("an edit meanwhile is a conflict, and an undo never overwrites a later one", async () => {
  await using box = await stocked({ model: false }, RECORDS.slice(3, 4));
  const { noise } = box.ids;
  await using worker = await consolidator(box);
  const { group_id } = await worker.verb("next_group");
  const amend = (content) =>
    box.json(["memory", "fetch", noise]).then(() => box.json(["memory", "amend", noise, "--content", content]));
  await amend("It matters after all.");
  const promote = () =>
    worker.verb("promote", { group_id, absorb: [noise], gist: RECORDS[3].gist, content: "It matters after all." });
  expect(await promote()).toMatchObject({ conflict: true, current: [{ content: "It matters after all." }] });
  const { step, ...flipped } = await promote();
  expect(flipped).toMatchObject({ id: noise, version: 3 });
  await amend("Later still.");
  expect(await box.run(["memory", "undo", String(step)])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has changed since"),
  });
});

test("a second worker takes the run over once, a lease expires, and a group is served three times", async () => {
  await using box = await stocked({ model: false }, RECORDS.slice(3, 4));
  await using first = await consolidator(box);
  await using second = await consolidator(box);
  const discard = (worker, { group_id }) => worker.verb("discard", { group_id, absorb: [box.ids.noise], reason: "x" });
  const old = await first.verb("next_group");
  const taken = await second.verb("next_group");
  expect([await first.verb("next_group"), await discard(first, old)]).toMatchObject([
    { busy: true },
    { error: "group_expired" },
  ]);
  using db = new Database(`${box.state}/memory.db`);
  db.run("PRAGMA busy_timeout = 5000; UPDATE consolidation_run SET expires_at = 1");
  expect(await discard(second, taken)).toEqual({ error: "group_expired" });
  const serves = [];
  for (let call = 0; call < 4; call++) serves.push(await first.verb("next_group"));
  expect(serves).toMatchObject([{ serve_count: 1 }, { serve_count: 2 }, { serve_count: 3 }, { done: true }]);
  expect(await discard(first, serves[0])).toEqual({ error: "group_deferred" });
});

test("a large group comes whole, in parts that no harness cuts", async () => {
  const content = 'A "long" line of a lesson, 長い 🙂.\n'.repeat(1000).trim();
  await using box = await stocked({ model: false }, [{ gist: "Long.", content }]);
  await using worker = await consolidator(box);
  const parts = [(await worker.call("memory_next_group", {})).text];
  while (parts.at(-1).includes("memory_next_part")) parts.push((await worker.call("memory_next_part", {})).text);
  expect(Math.max(...parts.map((part) => Buffer.byteLength(part)))).toBeLessThan(10_000);
  const whole = parts.map((part) => part.split("\n")[0]).join("");
  expect(JSON.parse(whole).journal_entries[0].content).toBe(content);
  expect(await worker.verb("next_part")).toEqual({ error: "nothing_unread" });
});

test("the person hears once a day that it is due, and the main server has none of its verbs", async () => {
  await using box = await stocked(
    { model: false },
    Array.from({ length: 29 }, (_, at) => ({ gist: `Lesson ${at}`, content: "x" })),
  );
  const notice = async () => (await box.hook({ hook_event_name: "SessionStart", source: "startup" })).notice;
  expect(await notice()).toBeUndefined();
  await box.remember("The thirtieth.");
  expect([await notice(), await notice()]).toEqual([
    expect.stringMatching(/^Rutter: consolidation is due, with 30 [^\n]*$/),
    undefined,
  ]);
  await using mcp = await box.mcp();
  await expect(mcp.call("memory_next_group", {})).rejects.toThrow("no tool");
});

test("a plan holds each journal entry once, in groups of at most twelve that are close", () => {
  const point = fc.tuple(fc.boolean(), fc.array(fc.integer({ min: -3, max: 3 }), { minLength: 3, maxLength: 3 }));
  holds(
    fc.property(fc.array(point, { maxLength: 60, size: "max" }), (given) => {
      const points = given.map(([isJournal, at], id) => ({
        id: `${id}`,
        isJournal: isJournal || id > 2,
        unit: pooled([Float32Array.from(at)], 3),
      }));
      const groups = planGroups({ points, relatedFrom: 0.6 });
      expect(groups.flatMap(({ members }) => members).sort()).toEqual(
        points
          .filter(({ isJournal }) => isJournal)
          .map(({ id }) => id)
          .sort(),
      );
      for (const { anchor, members } of groups) {
        expect(members.length).toBeLessThanOrEqual(12);
        const pairs = members.flatMap((a) =>
          (anchor ? [anchor] : members).filter((b) => a !== b).map((b) => dot(points[a].unit, points[b].unit)),
        );
        expect(Math.min(1, ...pairs)).toBeGreaterThanOrEqual(0.6);
      }
    }),
  );
});
