// What people really typed to agents, put to stores about other projects. Every push there counts as a wrong one.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pushTo, rutterWith } from "./rutter.ts";
import { transcriptsIn } from "./transcripts.ts";

/** The calibrations and the list of common words have seen these projects' prompts, and no others. */
export const FITTED_ON = ["agentv", "auth-go", "cli"];
export const PUSHED_AT_MOST = { whole: 0.06, five: 0.02 };

const PROMPTS_A_PROJECT = 250;
const SMALL_STORES = 3;

export function evenly(items, count) {
  const taken = Math.min(count, items.length);
  return Array.from({ length: taken }, (_, at) => items[Math.floor((at * items.length) / taken)]);
}

/** `folder` has a folder for each project. A text counts once in each. */
export function realPrompts(folder, names = readdirSync(folder).sort()) {
  return names.map((name) => {
    const typed = transcriptsIn(join(folder, name)).flatMap((transcript) =>
      [...transcript.steps()].flatMap((step) => (step.kind === "prompt" && step.typedByPerson ? step.text.trim() : [])),
    );
    return { name, prompts: [...new Set(typed)] };
  });
}

/** Several stores of five, which share out the prompts, since much depends on which five they are. */
function fivesOf(memories) {
  const live = memories.filter((memory) => !memory.superseded_by);
  const taken = evenly(live, 5 * SMALL_STORES);
  return Array.from({ length: SMALL_STORES }, (_, store) => taken.filter((_, at) => at % SMALL_STORES === store));
}

export async function silenceBench(sets, folder, only) {
  const projects = realPrompts(folder, only?.split(",")).filter(({ prompts }) => prompts.length > 0);
  const asked = projects.flatMap(({ name, prompts }) =>
    evenly(prompts, PROMPTS_A_PROJECT).map((text) => ({ name, text })),
  );
  const answers = [];
  for (const model of [true, false]) {
    for (const set of sets) {
      for (const [size, stores] of Object.entries({ whole: [set.memories], five: fivesOf(set.memories) })) {
        const column = `${stores[0].length} lessons${model ? "" : ", no model"}`;
        for (const [turn, memories] of stores.entries()) {
          await using tool = await rutterWith(memories, { model });
          for (const { name, text } of asked.filter((_, at) => at % stores.length === turn)) {
            const isPushed = tool.pushedKeys(pushTo(tool, text).output).length > 0;
            answers.push({ name, set: set.name, column, target: PUSHED_AT_MOST[size], isPushed });
          }
        }
      }
    }
  }
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const row = (some, shareOf = (own) => own.filter(({ isPushed }) => isPushed).length / own.length) =>
    Object.fromEntries(
      [...Map.groupBy(some, ({ column }) => column)].map(([column, own]) => [column, percent(shareOf(own))]),
    );
  const rowsBy = (titleOf) => [...Map.groupBy(answers, titleOf)].map(([title, own]) => [title, row(own)]);
  const sideOf = (name) => (FITTED_ON.includes(name) ? "fitted" : "held out");
  const countOf = (project) => asked.filter(({ name }) => name === project).length;
  console.log("\nReal prompts that bring a push from a store about another project, each in a session of its own.");
  console.table(
    Object.fromEntries([
      ["target", row(answers, ([{ target }]) => target)],
      ...rowsBy(({ name }) => `${name} (${countOf(name)} prompts, ${sideOf(name)})`),
      ...rowsBy(({ name }) => `all ${sideOf(name)}`),
      ...rowsBy(({ set }) => `all against ${set}`),
    ]),
  );
}
