import { describe, expect, test } from "bun:test";
import { ownSet } from "../bench/sets.ts";
import { DATABASE, LESSONS } from "../support/lessons.ts";
import { idsIn, Sandbox } from "../support/sandbox.ts";

async function stocked(options, lessons) {
  const box = new Sandbox(options);
  await box.import(lessons);
  if (options.model) await box.json(["service", "start"]);
  return box;
}

const TALK = [
  "looks good, commit that and push the branch please",
  "can you go over the review comments on the PR again and tell me which ones are still open?",
  "hmm, I think we should add a test for this before we merge, what do you think",
  "no wait, put it back the way it was and update the docs instead",
  "rebase on main and fix the conflicts",
  ...["tests", "build", "commit", "release", "error", "config"],
];

const ABOUT_HERON = [
  { gist: "Blue Heron drops uploads over 2 GB, since Blue Heron buffers them whole.", content: "Stream them." },
  { gist: "blue-heron.toml is read only at boot.", content: "Reload with SIGHUP." },
];

describe.each([true, false])("silence (model: %p)", (model) => {
  test.each([5, 130])("talk and common words bring nothing from %i lessons", async (size) => {
    await using box = await stocked(
      { model },
      ownSet("memory-devices")
        .memories.filter((one) => !one.superseded_by)
        .slice(0, size),
    );
    for (const prompt of TALK) expect(await box.push(prompt), prompt).toBe("");
  });

  test.each(["folder", "origin"])("the project's name, from its %s, is no match", async (source) => {
    await using box = await stocked({ model, name: source === "folder" ? "blue-heron" : "repo" }, ABOUT_HERON);
    if (source === "origin") box.git("remote", "add", "origin", "git@example.com:birds/blue_heron.git");
    for (const prompt of ["Blue Heron", "what is blue-heron?", "explain BlueHeron's design"])
      expect(await box.push(prompt), prompt).toBe("");
    expect(await box.push("Blue Heron drops large uploads")).toContain("drops uploads");
    expect(await box.push("I edited blue-heron.toml")).toContain("only at boot");
  });

  test("a weak push is not repeated, and leaves the lesson's showing for a stronger one", async () => {
    await using box = await stocked({ model }, LESSONS);
    const session = { session_id: "one" };
    const weak = "is there a Postgres image for arm?";
    expect((await box.json(["memory", "why", weak])).results[0].reason).toContain("The match is weak");
    const ids = idsIn(await box.push(weak, session));
    expect([ids.length, await box.push(weak, session)]).toEqual([1, ""]);
    for (const stronger of ["postgres", DATABASE.gist]) expect(idsIn(await box.push(stronger, session))).toEqual(ids);
    for (const prompt of [weak, DATABASE.gist]) expect(await box.push(prompt, session)).toBe("");
  });
});
