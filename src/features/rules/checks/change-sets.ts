// Checks on a commit or a turn as a whole.

import { fits } from "../../../core/base/globs.ts";
import { redact } from "../../../core/secrets/redaction.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import { excerpt, introduced } from "../../../core/worktree/introduced.ts";
import type { OptionsOf } from "../format.ts";
import { regexOf } from "../matching.ts";
import { type Checker, PERSON } from "../model.ts";
import { parseData, valuesAt } from "./data.ts";

type When = Omit<OptionsOf<"commit-reason">, "token">;

const OUTPUT_SHOWN = 1500;

/** A list counts as a set, and a name that moves from one of the keys to another is not new. */
function changesKeys(change: FileChange, { when_keys, when_added }: When): boolean {
  const entriesIn = (text: string | undefined): string[] =>
    when_keys
      .flatMap((key) =>
        valuesAt(text ? parseData(text, change.path) : {}, key).map(([found, value]) => ({ key, found, value })),
      )
      .flatMap(({ key, found, value }) => {
        if (value === undefined) return [];
        if (when_added) return key.endsWith("*") ? found.slice(key.length - 1) : found;
        const items =
          typeof value !== "object" || value === null ? [value] : Array.isArray(value) ? value : Object.entries(value);
        return items.map((item) => `${found} ${JSON.stringify(item)}`);
      });
  const texts = [change.before(), change.after()];
  try {
    const [before, after] = texts.map((text) => new Set(entriesIn(text))) as [Set<string>, Set<string>];
    return (when_added ? after.difference(before) : after.symmetricDifference(before)).size > 0;
  } catch {
    // A template, or a file that is being repaired, has no keys to compare.
    return false;
  }
}

function addsLine(change: FileChange, { diff_adds = "", except }: When): boolean {
  const [wanted, excepted] = [regexOf(diff_adds), except === undefined ? undefined : regexOf(except)];
  const isMatch = (line: string): boolean => wanted.test(line) && !excepted?.test(line);
  // A line that only gains a comma, since another now follows it, is no new line.
  const spotsIn = (text: string) =>
    text
      .split("\n")
      .filter(isMatch)
      .map((line) => ({ key: line.trim().replace(/,$/, ""), detail: "" }));
  return introduced([change], spotsIn).length > 0;
}

function calling(own: FileChange[], when: When): FileChange | undefined {
  return own.find(
    (change) =>
      (!when.existing_only || change.existed) &&
      (when.diff_adds === undefined || addsLine(change, when)) &&
      (when.when_keys.length > 0
        ? change.exists && changesKeys(change, when)
        : !when.when_added || (change.exists && !change.existed && !change.from)),
  );
}

export const commitReason: Checker<OptionsOf<"commit-reason">> = ({ options }, own, { message }) => {
  const token = options.token.replace(/:$/, "");
  if (message === undefined || new RegExp(`^\\s*${RegExp.escape(token)}:[ \\t]*\\S`, "im").test(message)) return [];
  const change = calling(own, options);
  return change ? [{ path: change.path, detail: `calls for a line in the commit's message: \`${token}: WHY\`` }] : [];
};

export const commitMessage: Checker<OptionsOf<"commit-message">> = ({ options, on }, own, { message }) => {
  if (!message || (on.length > 0 && !calling(own, options))) return [];
  const banned = options.must_not_match.flatMap((source) => regexOf(source, "m").exec(message)?.[0] ?? []);
  const isUnlike = options.must_match !== undefined && !regexOf(options.must_match).test(message);
  return [
    ...(isUnlike
      ? [{ detail: `The message ${excerpt(message.split("\n", 1)[0] ?? "")} is not in this project's form` }]
      : []),
    ...banned.map((match) => ({ detail: `The message has ${excerpt(match)}` })),
  ];
};

export const changeTogether: Checker<OptionsOf<"change-together">> = ({ options }, own, { changes }) => {
  const change = changes.some(({ path }) => fits(path, options.then_any)) ? undefined : calling(own, options);
  const partners = options.then_any.filter((glob) => !options.then_any.includes(glob.slice(0, -3)));
  return change
    ? [{ path: change.path, detail: `changes without ${partners.join(" or ").replaceAll("**/", "")}` }]
    : [];
};

export const ranSinceEdit: Checker<OptionsOf<"ran-since-edit">> = (rule, own, { agent, world }) => {
  // Only an agent's commands are seen.
  if (
    agent === PERSON ||
    own.length === 0 ||
    world.ranSince(
      rule,
      own.map(({ path }) => path),
    )
  )
    return [];
  const commands = rule.options.must_run.map((command) => `\`${command.replace(/ !\S+/g, "")}\``).join(" or ");
  return [{ path: own[0]?.path, detail: `has changed since ${commands} last ran and passed` }];
};

export const execPasses: Checker<OptionsOf<"exec-passes">> = async (rule, own, { world }) => {
  const { run, timeout } = rule.options;
  const paths = own.filter(({ exists }) => exists).map(({ path }) => path);
  const takesFiles = run.includes("{files}");
  if (own.length === 0 || (takesFiles && paths.length === 0)) return [];
  // Names reach the command as arguments, never as part of its text.
  const names = takesFiles ? paths.map((path) => (path.startsWith("-") ? `./${path}` : path)) : [];
  const argv = ["sh", "-c", run.replace(/(["']?)\{files\}\1/g, () => '"$@"'), "sh", ...names];
  const { exitCode, timedOut, output } = await world.run(argv, rule, timeout * 1000);
  const said = redact(output).trim().slice(-OUTPUT_SHOWN);
  if (timedOut) throw new Error(`\`${run}\` did not end within ${timeout} seconds`);
  if (exitCode === 126 || exitCode === 127) throw new Error(`\`${run}\` could not start: ${said}`);
  return exitCode === 0 ? [] : [{ detail: `\`${run}\` exited ${exitCode}${said && `:\n${said}\n`}` }];
};
