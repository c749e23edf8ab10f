import { toolCall } from "../support/guarded-project.ts";
import { SEED, seeded } from "../support/random.ts";
import { BINARY } from "../support/sandbox.ts";
import { addTasks, race } from "../support/task-race.ts";
import { added, compare } from "./evidence.ts";
import { msOf, repository } from "./rules.ts";

async function ownership(rows) {
  await using box = repository(2000);
  await addTasks(box, 10_000, (at) => `src/m${at}/`);
  for (let at = 0; at < 32; at++)
    await box.json(["task", "claim", `t${at}`], { env: { CLAUDE_CODE_SESSION_ID: `s${at}` } });
  const edit = (file) => ["Edit", { file_path: box.path(file), old_string: "a", new_string: "b" }];
  const calls = {
    Read: ["Read", { file_path: box.path("src/m1/f1.ts") }],
    "an Edit in scope": edit("src/m1/f1.ts"),
    "a command that looks": ["Bash", { command: "grep -rn value src | head" }],
    "a build": ["Bash", { command: "make build" }],
    "a shell write in scope": ["Bash", { command: "make schema > src/m1/schema.json" }],
    "a refused Edit": edit("src/m2/f2.ts"),
  };
  for (const [name, [tool, input]] of Object.entries(calls)) {
    const call = toolCall(box.repo, tool, input, { session_id: "s1" });
    const fire = (components) => () => msOf(box, [`${BINARY}-guard`, "--components", components], call);
    await compare(
      rows,
      `before ${name}, with tasks / without`,
      150,
      fire("guards,tasks"),
      fire("guards"),
      "at most 2 ms",
      added,
    );
  }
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
