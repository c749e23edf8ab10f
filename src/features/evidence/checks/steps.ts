// The programs that do a command's real work, once its wrappers and the project's tasks are seen through.

import { relative } from "node:path";
import { fileCache } from "../../../core/base/file-cache.ts";
import { homeDir } from "../../../core/base/user-dirs.ts";
import { testRunOf } from "../../../core/runners/index.ts";
import { dataAt } from "../../../core/runners/manifest.ts";
import type { Runner, TestRun } from "../../../core/runners/runner.ts";
import { type Effects, type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong, rowFor, type Table } from "../../../core/shell/table.ts";
import { analyse } from "../../../core/shell/walk.ts";
import { taskOf } from "../task-runners/index.ts";
import type { Task } from "../task-runners/task-runner.ts";

export interface Step {
  /** Without the flags that change only what is printed. */
  words: string[];
  dir: string;
  runner?: Runner;
  /** A test runner with no word that could choose among the tests. */
  isWhole: boolean;
  demands?: TestRun["demands"];
  /** What the command has set or waived for it, and the wrappers that run it somewhere else. */
  settings: string[];
  /** The command succeeds only if this did. */
  decides: boolean;
  /** The project's own task may skip it or let it fail, and is judged by how it ends. */
  isOptional: boolean;
  /** After so long a wrapper ends it, and its output then stops wherever it was. */
  deadlineMs?: number;
  /** These had succeeded before it started. */
  after: Step[];
  /** The runs that it comes from, the command's own first. */
  runs: Run[];
  /** It stands for a task that is more than its scripts, and that only the same task can match. */
  isTask?: boolean;
  /** How many of the command's idle runs come before it. */
  idleBefore: number;
  /** The task that the command names. */
  task?: Task;
}

export interface Followed {
  steps: Step[];
  /** Those of the command's own runs that are no step and start none. */
  idle: Run[];
  leavesRunning: boolean;
  callsRutter: boolean;
  /** It can fail on what a file holds, though it only looks, as grep does. */
  compares: boolean;
  /** Its steps are all that decides how it ends. */
  isPlain: boolean;
}

const TASK_DEPTH = 6;
const TASK_LIMIT = 500;
const HARMLESS_VARIABLES =
  "CI NO_COLOR FORCE_COLOR TERM COLUMNS OLDPWD PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE RUST_BACKTRACE CARGO_TERM_COLOR GOCACHE GOTMPDIR UV_CACHE_DIR npm_config_cache";
/** With these a wrapper runs its command in another package. */
const ELSEWHERE = /^(?:-[Fwr]|--(?:filter|workspaces?|recursive|package|project|prefix|python|with)(?:=.*)?)$/;

/**
 * Programs that are no step, unless an argument fits the pattern. This is not `onlyReads`: `cmp` and `go vet` only read
 * and are checks. And stored keys are made of steps, so it must not grow with the table of programs.
 */
const IDLE: Table<RegExp | null> = {
  ": true false test [ cd pushd popd source . export set unset exit wait trap sleep alias type command history": null,
  "echo printf seq yes tee touch mkdir ls tree pwd basename dirname readlink realpath which file stat du df": null,
  "cat nl head tail tac less grep egrep fgrep rg jq diff comm cut uniq column paste join rev od fold tr wc": null,
  "md5sum sha256sum date cal whoami id groups uname hostname ps pstree top free uptime lsof ss ping dig man xargs":
    null,
  sed: /^-.*[iI]/,
  awk: /^-.*[iI]|>|system/,
  sort: /^-.*o/,
  find: /^-(?:delete$|exec|ok|fp)/,
  git: /^--output/,
};
const IDLE_GIT =
  "status log diff show blame grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file merge-base branch remote";

function isIdle({ program, args, path }: Run): boolean {
  const working = path?.startsWith("/") === false ? undefined : rowFor(IDLE, program);
  if (program === "git" && !isAmong(args[Number(args[0] === "--no-pager")] ?? "", IDLE_GIT)) return false;
  return working !== undefined && !args.some((arg) => working?.test(arg));
}

/** An interpreter that starts other programs does work of its own too. */
const isWrapper = ({ program, args, wraps }: Run): boolean =>
  wraps === true &&
  (args[0] === "-m" ||
    (!/^(?:python[\d.]*|node|ruby|perl|php|deno)$/.test(program) && !(program === "bun" && args[0] === "test")));

const comparesFiles = ({ program }: Run): boolean => isAmong(program, "grep egrep fgrep rg diff test [ jq false");

const variablesOf = ({ variables = new Map() }: Run): string[] =>
  [...variables].flatMap(([name, value]) =>
    /^(?:[A-Z_][A-Z\d_]*$|npm_config_)/.test(name) && !isAmong(name, HARMLESS_VARIABLES)
      ? `${name}=${value.join(" ")}`
      : [],
  );

/** What a run's steps take over from it. */
type Inherited = Omit<Step, "words" | "dir" | "isWhole" | "runner" | "idleBefore">;

/** Commands differ from call to call, but the tasks that they name do not. */
const scripts = fileCache<Effects>();

class Follower {
  readonly steps: Step[] = [];
  readonly idle: Run[] = [];
  leavesRunning = false;
  callsRutter = false;
  compares = false;
  private tasksLeft = TASK_LIMIT;

  constructor(private readonly root: string) {}

  /** Returns whether its steps are all that decides how it ends. */
  script(text: string, cwd: string, outer: Inherited, known?: Effects): boolean {
    const [{ root }, home] = [this, homeDir()];
    const { runs, leavesRunning, incomplete } =
      known ??
      scripts([root, home, cwd, text].join("\0"), () => analyse(text, { cwd, root, home, env: {}, scratchDirs: [] }));
    const isOwn = outer.runs.length === 0;
    const succeeded = new Map<Run | undefined, Step[]>();
    const before = ({ previous }: Run): Step[] =>
      previous ? (succeeded.get(previous) ?? before(previous)) : outer.after;
    let [isPlain, wrappers] = [!incomplete, [] as Run[]];
    this.leavesRunning ||= leavesRunning === true;
    for (let at = 0; at < runs.length; at++) {
      const run = runs[at] as Run;
      wrappers = wrappers.filter(({ depth }) => depth < run.depth);
      const isUnknown = [run.cwd, run.program, ...run.args].some((word) => word.includes(UNKNOWN));
      const isAside = run.isConditional || !run.isShown;
      // It summarises the output, and some versions exit 0 whatever happened.
      const decides =
        run.decides &&
        !wrappers.some(({ program, args }) => program === "rtk" && isAmong(args[0] ?? "", "test err summary"));
      const own: Inherited = {
        settings: [
          ...outer.settings,
          ...variablesOf(run),
          ...wrappers.flatMap(placeOf),
          ...(run.remote ? ["remote"] : []),
        ],
        decides: outer.decides && decides,
        isOptional: outer.isOptional || (!isOwn && isAside),
        deadlineMs: Math.min(outer.deadlineMs ?? Number.POSITIVE_INFINITY, ...wrappers.flatMap(deadlineOf)),
        after: before(run),
        runs: [...outer.runs, run],
        task: outer.task,
      };
      this.callsRutter ||= run.program === "rutter" && isAmong(run.args[0] ?? "", "check claim");
      this.compares ||= own.decides && comparesFiles(run);
      // A runner may be started by a script, as `./gradlew` is.
      const isRunner = run.path !== undefined && testRunOf([run.program, ...run.args]) !== undefined;
      const task =
        !isRunner && !run.cwd.includes(UNKNOWN) && own.runs.length <= TASK_DEPTH && this.tasksLeft-- > 0
          ? taskOf(run, root)
          : undefined;
      if (!task && isWrapper(run)) wrappers.push(run);
      else if (!task && isIdle(run)) {
        // A filter of the command's own output is no part of what it checks, nor is the environment that it enters.
        const isFilter = isOwn && runs.some(({ pipedTo }) => pipedTo?.includes(run));
        const steers = !isOwn && (isAmong(run.program, "source . unset") || (isAside && run.program === "exit"));
        isPlain &&= isFilter || !((comparesFiles(run) && (run.decides || !isOwn)) || steers);
        if (isOwn) this.idle.push(run);
      } else {
        const [first, inner] = [this.steps.length, { ...own, task: outer.task ?? task }];
        if (!task || !this.task(task, inner)) this.add(run, { ...inner, isTask: this.steps.length > first }, cwd);
        succeeded.set(run, this.neededSince(first, own));
        isPlain &&= !isUnknown && !isAside && (decides || isOwn);
        while ((runs[at + 1]?.depth ?? 0) > run.depth && run.wraps) at++;
      }
    }
    return isPlain;
  }

  private task({ stages, isRough }: Task, outer: Inherited): boolean {
    let [isPlain, { after }] = [!isRough, outer];
    for (const stage of stages) {
      const first = this.steps.length;
      for (const { text, cwd } of stage) isPlain = this.script(text, cwd, { ...outer, after }) && isPlain;
      after = this.neededSince(first, { ...outer, after });
    }
    return isPlain;
  }

  /** What has succeeded if the run that these steps come from has. */
  private neededSince(first: number, { after, runs: { length } }: Inherited): Step[] {
    return [
      ...after,
      ...this.steps.slice(first).filter(({ runs }) => runs.slice(length).every(({ decides }) => decides)),
    ];
  }

  private add({ program, args, cwd }: Run, own: Inherited, fallback: string): void {
    const words = wordsOf(program, args, cwd);
    const isPlaced = !cwd.includes(UNKNOWN);
    const { waivers = [], ...testRun } = testRunOf(words, isPlaced ? cwd : undefined) ?? {};
    this.steps.push({
      words,
      isWhole: false,
      idleBefore: this.idle.length,
      ...testRun,
      dir: relative(this.root, isPlaced ? cwd : fallback) || ".",
      ...own,
      settings: [...own.settings, ...waivers, ...(isPlaced ? [] : ["elsewhere"])],
    });
  }
}

/** In one spelling, where a program has several. */
function wordsOf(program: string, args: string[], cwd: string): string[] {
  if (/^python[\d.]*$/.test(program) && args[0] === "-m") return args.slice(1);
  if (program !== "cargo") return [program, ...args];
  const manifest = cwd.includes(UNKNOWN) ? {} : dataAt(`${cwd}/Cargo.toml`);
  // At the top of a workspace that is no crate itself, Cargo takes in every member unasked.
  const takesAll = manifest.workspace && !manifest.package && !manifest.workspace["default-members"];
  return [program, ...args.filter((arg) => !isAmong(arg, takesAll ? "-q --quiet --workspace --all" : "-q --quiet"))];
}

function deadlineOf({ program, args }: Run): number[] {
  if (!isAmong(program, "timeout gtimeout")) return [];
  const [limit = ""] = new Options(args, { valued: "-k -s --signal --kill-after", inOrder: true }).operands;
  return [(Number.parseFloat(limit) || 0) * 1000 * ({ m: 60, h: 3600 }[limit.slice(-1)] ?? 1)];
}

function placeOf({ program, args }: Run): string[] {
  const own = args.slice(0, Math.max(0, args.findLastIndex((arg) => isAmong(arg, "run exec x")) + 3));
  return isAmong(program, "xargs watch find") || own.some((arg) => ELSEWHERE.test(arg))
    ? [[program, ...own].join(" ")]
    : [];
}

/** `effects` are the command's own, where they are known already. */
export function follow(command: string, cwd: string, root: string, effects?: Effects): Followed {
  const follower = new Follower(root);
  const whole = { settings: [], decides: true, isOptional: false, after: [], runs: [] };
  const isPlain = follower.script(command, cwd, whole, effects);
  const { steps, idle, leavesRunning, callsRutter, compares } = follower;
  return { steps, idle, leavesRunning, callsRutter, compares, isPlain };
}
