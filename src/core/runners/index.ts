import { dirname, join } from "node:path";
import { statOf } from "../shell/disk.ts";
import { isAmong } from "../shell/table.ts";
import { textAt } from "../worktree/texts.ts";
import { bun } from "./bun.ts";
import { cargo } from "./cargo.ts";
import { ctest } from "./ctest.ts";
import { deno } from "./deno.ts";
import { dotnet } from "./dotnet.ts";
import { go } from "./go.ts";
import { gradle } from "./gradle.ts";
import { jest } from "./jest.ts";
import { maven } from "./maven.ts";
import { minitest } from "./minitest.ts";
import { mix } from "./mix.ts";
import { mocha } from "./mocha.ts";
import { nextest } from "./nextest.ts";
import { node } from "./node.ts";
import { phpunit } from "./phpunit.ts";
import { playwright } from "./playwright.ts";
import { pytest } from "./pytest.ts";
import { rspec } from "./rspec.ts";
import type { Runner, RunnerDefinition, TestRun } from "./runner.ts";
import { swift } from "./swift.ts";
import { unittest } from "./unittest.ts";
import { vitest } from "./vitest.ts";

export const RUNNERS: RunnerDefinition[] = [
  bun,
  cargo,
  ctest,
  deno,
  dotnet,
  go,
  gradle,
  jest,
  maven,
  minitest,
  mix,
  mocha,
  nextest,
  node,
  phpunit,
  playwright,
  pytest,
  rspec,
  swift,
  unittest,
  vitest,
];

/** Each is made once, since steps are told apart by which object their runner is. */
const blinded = new Map<Runner, Runner>();

/** Parts the arguments that may choose tests from the flags that do not. A flag's value is joined to it by `=`. */
function sift(
  args: string[],
  { plain = "", valued = "", shaped, paired }: RunnerDefinition["flags"],
): [string[], string[]] {
  const [kept, dropped]: [string[], string[]] = [[], []];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    const [, name = arg, value] = /^(--?[a-zA-Z][\w.-]*)=(.*)$/s.exec(arg) ?? [];
    if (isAmong(name, valued) || paired?.test(`${arg} ${args[at + 1] ?? ""}`))
      dropped.push(`${name}=${value ?? args[++at] ?? ""}`);
    else if (isAmong(name, plain) || shaped?.test(arg)) dropped.push(arg);
    else if (arg !== "--") kept.push(...(value === undefined ? [arg] : [name, value]));
  }
  return [kept, dropped];
}

/** Settings are looked for up to the top of the repository. */
export function isSetIn({ blindSpot }: RunnerDefinition, setting: RegExp, dir: string): boolean {
  for (let at = dir; blindSpot; at = dirname(at)) {
    if (blindSpot.files.split(" ").some((file) => setting.test(textAt(join(at, file)) ?? ""))) return true;
    if (at === dirname(at) || statOf(join(at, ".git"))) break;
  }
  return false;
}

function runOf(definition: RunnerDefinition, program: string, args: string[], cwd?: string): TestRun | undefined {
  const { commands, flags, blindSpot, waivers = [], respell, whole = /^$/ } = definition;
  const spellings = commands.map((command) => command.split(" "));
  if (!spellings.some(([first]) => first === program)) return undefined;
  const [kept, dropped] = sift(args, flags);
  const respelled = respell ? respell(kept) : kept;
  const words = respelled ? [program, ...respelled] : [];
  const start = spellings.findLast((spelling) => spelling.every((word, at) => word === words[at]));
  if (!start) return undefined;
  // To most, a dot is where they look anyway.
  const rest = words.slice(start.length).filter((word) => !(whole.test("") && /^\.\/?$/.test(word)));
  const hasBlindSpot = dropped.some((flag) => blindSpot?.setting.test(flag));
  return {
    runner: hasBlindSpot ? blinded.getOrInsert(definition, { ...definition, hasBlindSpot }) : definition,
    words: [...(spellings[0] ?? []), ...rest],
    isWhole: whole.test(rest.map((word) => `${word} `).join("")),
    demands: dropped.filter((flag) => flags.strict?.test(flag)).sort(),
    waivers: dropped.filter((one) =>
      waivers.some(
        ({ flag, settings }) => cwd && flag.test(one) && settings.every((setting) => isSetIn(definition, setting, cwd)),
      ),
    ),
  };
}

/** Undefined for a command that runs no tests. The program is given without its folder, or `python -m`. */
export function testRunOf([program = "", ...args]: string[], cwd?: string): TestRun | undefined {
  return RUNNERS.values()
    .map((definition) => runOf(definition, program, args, cwd))
    .find(Boolean);
}
