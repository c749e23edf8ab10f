// No table holds every program. One that is not known is taken at its word.
import type { Run } from "../../../core/shell/effects.ts";
import { rowOf } from "../../../core/shell/programs/index.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { isRehearsal, quoted } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, firstRun, type Rule } from "../rule.ts";
import { isKnownToDestroy } from "./data.ts";

const STORE =
  "db|dbs|migrate|migrations?|databases?|data|schemas?|tables?|collections?|index(?:es)?|buckets?|volumes?|clusters?|projects?|repos?|repositor(?:y|ies)|namespaces?|instances?|stacks?|topics?|queues?|backups?|snapshots?|users|accounts?|prod|production|everything";
const ENDING = "delete|drop|truncate|reset|fresh|erase|purge|flush|clear";
/** `db reset`, `drop-tables`, `infra:destroy`. */
const DESTROYS = new RegExp(
  `(?:^| )(?:destroy|wipe|nuke|obliterate|factory reset|empty trash|trash empty|(?:${ENDING})(?: all)? ?(?:${STORE})|(?:delete|drop|erase|purge) all|(?:${STORE}) ?(?:${ENDING}))(?: |$)`,
);
const REMOVES = /(?:^| )(?:delete|drop|truncate|erase|purge|terminate)(?: |$)/;
const UNASKED = "-f -y --force --yes --all --confirm --no-confirm --auto-approve --no-input --noinput --recursive";
const LOSS_FLAG =
  /^--(?:(?:accept|allow)-data-?loss|force-reset|drop-(?:all|db|database|tables|existing)|delete-all|wipe(?:-data)?|(?:delete|purge)-data)(?:=true)?$/;
/** Made again, or only a name for something that is tested or looked at. */
const HARMLESS =
  /(?:^| )(?:tests?|specs?|e2e|caches?|build|dist|help|grep|search|list|show|plan|generate|g|make migration|new|create|add|install|commit|note|log)(?: |$)/;

/** They run what a project names, so the name is all that there is to go by. */
const TASK_RUNNERS = "npm pnpm yarn bun make go cargo";
const INTERPRETERS = "python python3 node bash sh ruby php tsx";

function wordsOf({ program, path, args }: Run): string[] {
  // A word after an option may be its value.
  const operands = args.filter(
    (arg, at) => /^[\w:./-]+$/.test(arg) && !arg.startsWith("-") && !/^-(?!-$)[^=]*$/.test(args[at - 1] ?? ""),
  );
  const isScript = isAmong(program, INTERPRETERS);
  if (isScript && args[0]?.startsWith("-")) return [];
  const [script = "", ...rest] = isScript ? operands : [path || program.includes("-") ? program : "", ...operands];
  return [script.replace(/^.*\/|\.\w+$/g, ""), ...rest.slice(0, 3).filter((word) => !/[./]/.test(word))];
}

function saysItDestroys(run: Run): boolean {
  const { program, args } = run;
  if (
    !/de[ls]|drop|wipe|nuke|obl|trunc|reset|erase|purge|flush|termin|loss|fresh|clear|trash|push/i.test(
      `${program} ${args.slice(0, 12).join(" ")}`,
    )
  )
    return false;
  if (rowOf(program) && !isAmong(program, `${TASK_RUNNERS} ${INTERPRETERS}`)) return false;
  const words = wordsOf(run)
    .join(" ")
    .replace(/(?<=[a-z])(?=[A-Z])|[:_-]/g, " ")
    .toLowerCase();
  if (
    isRehearsal(args) ||
    args.includes("-h") ||
    args.includes("-n") ||
    HARMLESS.test(`${program} ${words}`) ||
    program.includes("test")
  )
    return false;
  return (
    DESTROYS.test(words) ||
    args.some((arg) => LOSS_FLAG.test(arg)) ||
    (/\bdb push\b/.test(words) && args.includes("--force")) ||
    (REMOVES.test(words) && args.some((arg) => isAmong(arg, UNASKED)))
  );
}

export const namedDestruction: Rule = {
  name: "says-destroy",
  summary: "A program, script or tool that the guard does not know is told to destroy, as in `npm run db:reset`.",
  level: "ask",
  judge: (subject) =>
    firstRun(
      subject,
      (run) =>
        saysItDestroys(run) &&
        !isKnownToDestroy(run) &&
        `${quoted(run.program, run.args)} would destroy data, going by its words.`,
      `Find out what it removes, and from where. ${ASK_THE_USER}`,
    ),
};
