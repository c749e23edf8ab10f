import { TRUSTED, withChecks } from "../support/checked-project.ts";
import { SEED, seeded } from "../support/random.ts";
import { BINARY } from "../support/sandbox.ts";
import { addTasks, race } from "../support/task-race.ts";
import { TeamProject } from "../support/team-project.ts";
import { compare } from "./evidence.ts";
import { msOf, repository } from "./projects.ts";

async function ownership(rows) {
  await using box = repository(2000);
  await addTasks(box, 10_000, (at) => `src/m${at}/`);
  for (let at = 0; at < 32; at++)
    await box.json(["task", "claim", `t${at}`], { env: { CLAUDE_CODE_SESSION_ID: `s${at}` } });
  await using small = repository(20);
  await addTasks(small, 1000, (at) => `src/m${at}/`);
  for (const command of ["claim --next", "list", "ready"]) {
    const run = (one) => () => msOf(one, [BINARY, "task", ...command.split(" ")]);
    await compare(rows, `task ${command}, 10,000 tasks / 1,000`, 15, run(box), run(small), "");
  }
}

const CHECK_SECONDS = 30;

/** Eight tasks, of which those in `bad` fail the check. */
async function queue(bad) {
  const files = { ...withChecks('[checks.test]\nrun = "sh check.sh"'), "parts/none": "" };
  const check = `echo >> "$HOME/runs"; sleep ${CHECK_SECONDS}; ! grep -r bad parts`;
  await using box = new TeamProject({ ...files, "check.sh": check }, TRUSTED);
  for (let at = 0; at < 8; at++)
    await box.queue(`s${at}`, `t${at}`, `parts/${at}`, { [`parts/${at}`]: bad.includes(at) ? "bad" : "good" });
  const began = performance.now();
  const { results } = await box.ask(["task", "integrate", "run", "--advance"]);
  const seconds = (performance.now() - began) / 1000;
  const having = (state) => results.flatMap(({ item }) => (item.state === state ? item.task : []));
  return {
    ...{
      landed: having("passed").length,
      returned: having("failed").join(),
      runs: box.read(`${box.home}/runs`).length,
    },
    ...{ seconds: seconds.toFixed(1), "times one run": (seconds / CHECK_SECONDS).toFixed(2) },
  };
}

export async function queueBench() {
  console.log(`\nThe queue: eight tasks, with a check of ${CHECK_SECONDS} s. Target: all sound ones in twice one run.`);
  console.table({ "all sound": await queue([]), "the sixth is bad": await queue([5]) });
}

export async function tasksBench() {
  const rows = [];
  await ownership(rows);
  console.log("\nTasks: medians, interleaved, with 32 claimed.");
  console.table(rows);
  console.log(
    "32 processes racing for 1,000 tasks:",
    await race({ workers: 32, tasks: 1000, leaseMs: 3000, random: seeded(SEED) }),
  );
}
