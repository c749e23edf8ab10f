import { SEED, seeded } from "../support/random.ts";
import { BINARY } from "../support/sandbox.ts";
import { addTasks, race } from "../support/task-race.ts";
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
