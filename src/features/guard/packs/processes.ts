// Ending processes that are not the agent's own.
import { type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { firstRun, NEVER, type Rule, type Subject } from "../rule.ts";

/** The shell that runs a command has the command's whole text in its own command line. */
function selfMatch({ program, args, remote }: Run, subject: Subject): string | undefined {
  if (remote || (program !== "pkill" && (program !== "pgrep" || !subject.runs.some((run) => run.program === "kill"))))
    return undefined;
  const options = new Options(
    args.filter((arg) => !/^-(\d+|[A-Z]{3,})$/.test(arg)),
    { valued: "-u -U -g -G -P -s -t -d --signal" },
  );
  const [pattern] = options.operands;
  if (!pattern || !options.has("-f --full") || options.has("-x -v -A -o -P --exact --inverse --ignore-ancestors"))
    return undefined;
  try {
    return new RegExp(pattern, options.has("-i") ? "i" : "").test(subject.command)
      ? `${quoted(program, args)} would match, and kill, the very shell that runs it.`
      : undefined;
  } catch {
    return undefined;
  }
}

function killsEverything({ program, args }: Run): boolean {
  if (program === "killall5") return true;
  if (program === "pkill" || program === "killall") return args.some((arg) => isAmong(arg, "init systemd launchd"));
  const targets = args.slice(isAmong(args[0] ?? "", "-s -n") ? 2 : args[0]?.startsWith("-") ? 1 : 0);
  return (
    program === "kill" &&
    !isAmong(args[0] ?? "", "-0 -l") &&
    targets.some((target) => target === "1" || target === "-1")
  );
}

const POWER_USES: Uses = {
  "shutdown reboot halt poweroff": "!-c",
  "init telinit": "0|6",
  systemctl: "poweroff|reboot|halt|kexec",
};

/** Many programs run under each of these names, or many depend on it. */
const SHARED =
  /^(?:node(?:js)?|bun|deno|npm|npx|python[\d.]*|ruby|java|php(?:-fpm)?|perl|dotnet|beam(?:\.smp)?|(?:ba|z|fi)?sh|pwsh|powershell|claude|codex|gemini|cursor|code|electron|(?:google )?chrom(?:e|ium)|firefox|safari|docker(?:d| desktop)?|com\.docker.*|containerd|postgres(?:ql)?|mysqld?|mariadbd|mongod|redis(?:-server)?|nginx|sshd?|ssh-agent|tmux|screen|terminal|iterm2?|windowserver|loginwindow|xorg|gnome-shell|explorer|rutter.*|\.\*?)$/;

const isShared = (pattern: string): boolean =>
  pattern
    .toLowerCase()
    .replace(/[[\]()^$\\]|\.exe\b/g, "")
    .split("|")
    .some((name) => SHARED.test(name));

function picksShared({ program, args, pipedTo }: Run, { runs, command }: Subject): boolean {
  // The shell's parent is the agent.
  if (program === "kill") return /\bkill (?!-0)[^;&|\n]*\$\{?PPID\b/.test(command);
  if (program === "taskkill") return args.some(isShared);
  if (!isAmong(program, "pkill killall pgrep pidof ps")) return false;
  const killsListed = runs.some(
    (run) => run.program === "kill" && !run.args.includes("-0") && run.args.some((arg) => arg.includes(UNKNOWN)),
  );
  if (!program.includes("kill") && !killsListed) return false;
  // Each further search narrows the list.
  const searches = (pipedTo ?? [])
    .filter((run) => isAmong(run.program, "grep egrep rg"))
    .map((run) => new Options(run.args))
    .filter((options) => !options.has("-v"));
  const isWide = searches.every(({ operands }) => isShared(operands[0] ?? ""));
  if (program === "ps") {
    const byAwk = pipedTo
      ?.find((run) => run.program === "awk")
      ?.args.join(" ")
      .match(/^\/([^/]+)\//)?.[1];
    return isWide && (byAwk ? isShared(byAwk) : searches.length > 0);
  }
  const options = new Options(
    args.filter((arg) => !/^-(?:[1-9]\d*|[A-Z]{3,})$/.test(arg)),
    { valued: "-u -U -g -G -P -s -t -F --signal" },
  );
  if (options.has("-0 -n -P -g -F --parent --newest --pidfile") || !isWide) return false;
  return options.operands.some(isShared) || (options.operands.length === 0 && options.has("-u -U"));
}

const SESSION_USES: Uses = {
  tmux: "kill-server, kill-session -a",
  pm2: "kill, delete|stop all",
  loginctl: "terminate-*|kill-*",
  wsl: "--shutdown",
};

export const PROCESS_RULES: Rule[] = [
  {
    name: "self-kill",
    summary: "`pkill -f` with a pattern that matches its own shell.",
    level: "deny",
    judge: (subject) =>
      firstRun(
        subject,
        (run) => selfMatch(run, subject),
        "Kill by process id, or bracket a letter so that the pattern misses its own text: `pkill -f '[n]ode server.js'`. Start the program again in a separate command.",
      ),
  },
  {
    name: "halt",
    summary: "Shutting down, killing process 1 or every process, and fork bombs.",
    level: "deny",
    judge(subject) {
      if (subject.forkBomb) return { what: "This is a fork bomb, and would freeze the machine.", advice: NEVER };
      const stops = (run: Run): boolean => killsEverything(run) || useOf(run, POWER_USES) !== undefined;
      return firstRun(
        subject,
        (run) => stops(run) && `${quoted(run.program, run.args)} would stop the machine or all its processes.`,
        NEVER,
      );
    },
  },
  {
    name: "kill-by-name",
    summary: "Killing every process of a shared runtime, such as node or python.",
    level: "ask",
    judge: (subject) =>
      firstRun(
        subject,
        (run) =>
          (useOf(run, SESSION_USES) || (!run.remote && picksShared(run, subject))) &&
          `${quoted(run.program, run.args)} would pick processes to end that are not yours, perhaps this session too.`,
        "Kill the one process that you started, by its id or by the port that it holds.",
      ),
  },
];
