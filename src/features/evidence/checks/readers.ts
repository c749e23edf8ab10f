// Whether a check reads a file. That is less than what it rests on, which is all that could make it stale.
import { posix } from "node:path";
import { fits, globsOf, matcherOf, withContents } from "../../../core/base/globs.ts";
import { dataAt } from "../../../core/runners/manifest.ts";
import { kindOf } from "../../../core/shell/disk.ts";
import { UNKNOWN } from "../../../core/shell/effects.ts";
import { endingOf, nameOf } from "../../../core/shell/paths.ts";
import { isAmong, rowFor } from "../../../core/shell/table.ts";
import { isForTests } from "../claims/weakening.ts";
import type { CheckSettings } from "../settings.ts";
import type { Reading } from "./reading.ts";
import type { Step } from "./steps.ts";
import { MANIFESTS, RECIPES, SOURCE, TOOLS } from "./tools.ts";
import type { Target } from "./workspace.ts";

type Test = (path: string) => boolean;
type Program = Pick<Step, "words" | "dir" | "runner">;

export type Reader = Pick<Target, "command" | "reading" | "scope"> & {
  settings: Pick<CheckSettings, "dir" | "inputs"> & Partial<CheckSettings>;
};

const PROSE =
  /\.(?:md|markdown|mdx|rst|adoc)$|(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES)(?:-[A-Z\d.]+|\.txt)?$|(?:^|\/)docs?\/.*\.(?:txt|png|jpe?g|gif|svg|webp)$/;
const FIXTURE = /(?:^|\/)(?:testdata|(?:__)?(?:fixtures?|snapshots?)(?:__)?)\//;
/** They handle files, and judge none. */
const CHORES = "rm rimraf cp mv ln chmod rsync tar zip git docker";
const SETTINGS_FLAG = /^(?:-c|--(?:config(?:-file)?|rcfile|ignore-path|preload|require|import))$/;
const EXCLUDING_FLAG = /^--?(?:(?:extend-)?exclude|ignore|skip|deselect|out)/;

export const isProse = (path: string): boolean => PROSE.test(path);

export const isSource = (path: string): boolean => isAmong(endingOf(path), SOURCE);

const isIn = (dir: string, path: string): boolean => dir === "." || path.startsWith(`${dir}/`);

/** In the folder, or in one above it. */
const isAround = (dir: string, path: string): boolean => isIn(posix.dirname(path), `${dir}/`);

const kindsOf = ({ runner, words }: Program): string | undefined => runner?.reads ?? rowFor(TOOLS, words[0] ?? "");

/** False only for source in a language that none of its programs knows. */
export const canRead = ({ steps }: Reading, path: string): boolean =>
  !isSource(path) || steps.length === 0 || steps.some((step) => isAmong(endingOf(path), kindsOf(step) ?? SOURCE));

/** A task only starts other programs, and a tool that it may skip shows nothing. Tests are known to have run by their count. */
const judges = ({ isTask, isOptional, runner, words }: Step): boolean =>
  runner !== undefined || !(isTask || isOptional || isAmong(words[0] ?? "", CHORES));

/** Its arguments that are paths, as globs from the root. */
function pathsIn({ words, dir }: Program, root: string): Record<"chosen" | "excluded" | "settings", string[]> {
  const paths: ReturnType<typeof pathsIn> = { chosen: [], excluded: [], settings: [] };
  const parts = words.slice(1).flatMap((word) => (word.startsWith("-") ? word.split("=") : word));
  for (const [at, word] of parts.entries()) {
    const flag = parts[at - 1] ?? "";
    const path = posix.join(dir, word.replace(/^!|\/\.\.\.$|::.*/g, "")).replace(/\/$/, "");
    // `test` in `go test` is no folder, though there may be one of that name.
    const isVerb = at === 0 && isAmong(word, "test check run build lint vet");
    if (!word || word.startsWith("-") || isVerb || !(/[*{]/.test(word) || kindOf(`${root}/${path}`))) continue;
    const isExcluded = word.startsWith("!") || EXCLUDING_FLAG.test(flag);
    paths[SETTINGS_FLAG.test(flag) ? "settings" : isExcluded ? "excluded" : "chosen"].push(path);
  }
  return paths;
}

const anyOf = (paths: string[]): Test => {
  const globs = paths.flatMap((path) => (path === "." ? "**" : withContents(path)));
  return (path) => fits(path, globs);
};

/** What a TypeScript project takes in. One that lists nothing, or refers to others, has its whole folder. */
function compiledBy(project: string, root: string): Test {
  const file = project.endsWith(".json") ? project : posix.join(project, "tsconfig.json");
  const { include, files, exclude, references } = dataAt(`${root}/${file}`);
  const pathsOf = (...lists: unknown[]): string[] =>
    lists.flat().flatMap((path) => (typeof path === "string" ? posix.join(file, "..", path).replace(/\/$/, "") : []));
  const listed = references ? [] : pathsOf(include, files);
  const [isListed, isExcluded] = [anyOf(listed.length > 0 ? listed : pathsOf(".")), anyOf(pathsOf(exclude))];
  return (path) => isListed(path) && !isExcluded(path);
}

function chosenBy({ words: [program = "", ...args] }: Program, paths: string[], root: string): Test {
  if (isAmong(program, "tsc tsgo vue-tsc") && !paths.some(isSource)) return compiledBy(paths[0] ?? ".", root);
  // To Go, a folder without dots after it is one package.
  const isFlat = program === "go" && !args.some((arg) => arg.includes("...") || arg.includes(UNKNOWN));
  return isFlat ? (path) => paths.includes(posix.dirname(path.replace(/testdata\/.*/, "_"))) : anyOf(paths);
}

/** Go stops at a folder that is a module of its own. */
function isInOtherModule(dir: string, path: string, root: string): boolean {
  const folder = posix.dirname(path);
  if (folder === "." || !isIn(dir, folder)) return false;
  return kindOf(`${root}/${folder}/go.mod`) !== undefined || isInOtherModule(dir, folder, root);
}

function readBy(step: Program, root: string): Test {
  const { dir, runner, words } = step;
  const [program = ""] = words;
  const { chosen, excluded, settings } = pathsIn(step, root);
  const kinds = kindsOf(step);
  const isExcluded = anyOf(excluded);
  const isNamed: Test = (path) => chosen.includes(path) || settings.includes(path);
  if (kinds === undefined) {
    const isChosen = anyOf(chosen.filter((path) => !isIn(path, `${dir}/`)));
    return (path) => isNamed(path) || (isSource(path) && isChosen(path) && !isExcluded(path));
  }

  const isGo = kinds === "go";
  const isChosen = chosenBy(step, chosen.length > 0 ? chosen : [dir], root);
  const manifests = kinds.split(" ").flatMap((ending) => rowFor(MANIFESTS, ending) ?? []);
  const ownSettings = new RegExp(`^\\.?${RegExp.escape(program.replace(/-lint$/, ""))}(?:rc|ignore|config)?(?:\\.|$)`);
  const isOwnSettings: Test = (path) =>
    ownSettings.test(nameOf(path)) && (!isSource(path) || /config|rc\./.test(nameOf(path)));
  const isOfItsKind: Test = (path) =>
    kinds.includes("/") ? fits(path, [posix.join(dir, kinds)]) : isAmong(endingOf(path), kinds);
  const isTestData: Test = (path) =>
    runner !== undefined && (FIXTURE.test(path) || (isForTests(path) && !isSource(path) && !isProse(path)));
  // A runner's arguments choose tests, which may load any source in its folder.
  const isReached: Test = (path) =>
    isChosen(path) || (runner !== undefined && !isGo && isIn(dir, path) && !(isForTests(path) && isSource(path)));
  return (path) => {
    const isManifest = manifests.some((pattern) => pattern.test(nameOf(path)));
    if (isNamed(path) || (isAround(dir, path) && (isManifest || isOwnSettings(path)))) return true;
    return (
      (isManifest || isOfItsKind(path) || isTestData(path)) &&
      isReached(path) &&
      !isExcluded(path) &&
      !(
        isGo &&
        isInOtherModule(chosen.find((one) => isIn(one, path)) ?? dir, path, root) &&
        !kindOf(`${root}/${dir}/go.work`)
      )
    );
  };
}

/** The files that it is known to read, and so can verify. */
export function filesReadBy({ command, reading, scope, settings }: Reader, root: string): Test {
  const { inputs, schema, files = [], dataset } = settings;
  const dir = posix.join(settings.dir, ".").replace(/\/$/, "");
  // A command such as grep has no steps.
  const programs: Program[] =
    reading.steps.length > 0 || schema ? reading.steps.filter(judges) : [{ words: command.split(/[\s"';&|()]+/), dir }];
  const runs = [...new Set(reading.steps.flatMap((step) => step.runs))];
  const scripts = runs.flatMap(({ program, path, args, cwd }) => {
    const script = isAmong(program, "sh bash zsh") ? args[0] : path;
    return script ? posix.relative(root, posix.resolve(cwd, script)) : [];
  });
  const own = new Set([...[schema, dataset].flatMap((path) => (path ? posix.join(dir, path) : [])), ...scripts]);
  const isRecipe: Test = (path) =>
    runs.some(
      ({ program, cwd }) => rowFor(RECIPES, program)?.test(nameOf(path)) && isAround(posix.relative(root, cwd), path),
    );
  const [given, validated] = [globsOf(inputs.filter((glob) => !glob.startsWith("!"))), globsOf(files)];
  // A folder among the inputs does not teach a tool another language. A pattern that spells the ending out does.
  const isGiven: Test = (path) =>
    fits(path, canRead(reading, path) ? given : given.filter((glob) => !glob.endsWith("*")));
  const tests: Test[] = [
    (path) => own.has(path) || (schema ? fits(path, validated) : isGiven(path)),
    isRecipe,
    ...programs.map((program) => readBy(program, root)),
  ];
  // What cannot make it stale is not verified by it either.
  const restsOn = matcherOf(scope);
  return (path) => tests.some((test) => test(path)) && restsOn(path);
}

/** The checks that a change to these files calls for. A program that is not known may read any source in its folder. */
export function checksFor<Check extends Reader>(paths: string[], checks: Check[], root: string): Check[] {
  return checks.filter((check) => {
    const [reads, restsOn] = [filesReadBy(check, root), matcherOf(check.scope)];
    const unknown = check.reading.steps.filter((step, _, all) =>
      step.isTask ? !all.some(judges) : kindsOf(step) === undefined && judges(step),
    );
    return paths.some(
      (path) => reads(path) || (isSource(path) && restsOn(path) && unknown.some(({ dir }) => isIn(dir, path))),
    );
  });
}
