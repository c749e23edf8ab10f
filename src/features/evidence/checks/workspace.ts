// One look at a worktree: its files, and the checks that it has.

import { fstatSync } from "node:fs";
import { posix } from "node:path";
import * as v from "valibot";
import { EXIT, Failure } from "../../../core/base/failure.ts";
import { readOwn, writeAtomically } from "../../../core/base/files.ts";
import { fits, type Scope } from "../../../core/base/globs.ts";
import { once } from "../../../core/base/once.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import type { Context } from "../../../core/operation/context.ts";
import { worktreeOf } from "../../../core/operation/worktrees.ts";
import { Config } from "../../../core/project/config.ts";
import { bestEffort } from "../../../core/project/log.ts";
import type { Project } from "../../../core/project/project.ts";
import { ensureState } from "../../../core/project/state.ts";
import { isTrusted, type TrustItem } from "../../../core/project/trust.ts";
import { kindOf, realOf, statOf } from "../../../core/shell/disk.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { leftoversIn, marksIn } from "../../../core/worktree/leftovers.ts";
import type { Files, Listing } from "../../../core/worktree/listing.ts";
import type { Omission } from "../../../core/worktree/tree.ts";
import { Tree } from "../../../core/worktree/tree.ts";
import { isTestFile } from "../claims/weakening.ts";
import { evidenceDir } from "../places.ts";
import { CHECKS_SECTION, CheckSchema, type CheckSettings, CLAIMS_SECTION } from "../settings.ts";
import { detectChecks } from "./detect.ts";
import { folderScope, joined, Layout, outputGlobs } from "./inputs.ts";
import { canRead } from "./readers.ts";
import { checksNothing, keyOf, type Reading, readCommand, wholeRunIn } from "./reading.ts";

/** Something that can be run and recorded: a check, or a command that stands in a claim or on the command line. */
export interface Target {
  /** Only a check has one. */
  name?: string;
  settings: CheckSettings;
  /** As a person would read it. */
  command: string;
  reading: Reading;
  /** Equal for runs that check the same, in the same way. */
  key: string;
  scope: Scope;
}

export interface Check extends Target {
  name: string;
  origin: "project" | "user" | "detected" | "imported";
}

export const trustItemOf = (name: string, { run, dir, env }: CheckSettings): TrustItem => ({
  name: `the check ${name}`,
  value: JSON.stringify({ run, ...(dir !== "." && { dir }), ...(Object.keys(env).length > 0 && { env }) }),
});

const reportsPath = (project: Project): string => `${evidenceDir(project)}/written-reports`;

/** A report in the worktree must not make the evidence that it tells of stale. */
export function noteWritten(project: Project, path: string): void {
  const [own, before] = [posix.relative(project.root, realOf(path, true)), readOwn(reportsPath(project)) ?? ""];
  if (own.startsWith("..") || before.split("\n").includes(own)) return;
  bestEffort(project, "written reports", () => {
    ensureState(project);
    writeAtomically(reportsPath(project), `${before}${own}\n`, 0o600, false);
  });
}

export function soundConfig(project: Project): Config {
  const config = new Config(project);
  const { problems } = config.review([CHECKS_SECTION, CLAIMS_SECTION]);
  if (problems.length === 0) return config;
  throw new Failure("bad_config", `${problems.join("\n")}\nCorrect the config, then try again.`, EXIT.unobserved);
}

/** Where this process prints, which may be a file in the worktree. */
function ownOutputs(root: string, { differing }: Listing): string[] {
  const files = [1, 2].map((fd) => fstatSync(fd)).filter((stats) => stats.isFile());
  return files.flatMap(({ ino, dev }) => [
    ...differing
      .entries()
      .flatMap(([path, { signature }]) =>
        signature.includes(` ${ino} `) && statOf(`${root}/${path}`)?.dev === dev ? [path] : [],
      ),
  ]);
}

export class Workspace {
  private readonly layout: Layout;

  private constructor(
    readonly project: Project,
    private readonly config: Config,
    readonly tree: Tree,
    readonly look: () => Promise<Tree>,
  ) {
    this.layout = new Layout(tree);
  }

  /** `known` spares a look that has just been taken. */
  static async of(place: Pick<Context, "project" | "resources">, known?: Files): Promise<Workspace> {
    const { project } = place;
    const config = soundConfig(project);
    const outputs = outputGlobs(Object.values(config.read(CHECKS_SECTION)));
    const reports = readOwn(reportsPath(project))?.split("\n") ?? [];
    const omissionFor = ({ listing }: Files): Omission => {
      const left = [...reports, ...ownOutputs(project.root, listing)];
      const [isLeftover, named] = [leftoversIn(project.root), new Set(left)];
      return {
        key: JSON.stringify([outputs, left, marksIn(project.root, listing)]),
        has: (path) => isLeftover(path) || fits(path, outputs) || named.has(path) || named.has(posix.dirname(path)),
      };
    };
    const look = (files?: Files): Promise<Tree> => Tree.of(worktreeOf(place), omissionFor, files);
    return new Workspace(project, config, await look(known), () => look());
  }

  readonly detected = once(() => detectChecks(this.tree));

  /** Those in the config, or with none there, those that are found. */
  readonly checks = once((): Check[] => {
    const configured = this.config.entries(CHECKS_SECTION);
    const own = configured.map(
      ({ key, value, isProject }): Check => ({
        ...this.targetOf(value),
        name: key,
        origin: isProject ? "project" : "user",
      }),
    );
    const withNeeds = (check: Check): Check => {
      const all = new Set([check]);
      for (const { settings } of all) for (const other of own) if (settings.needs.includes(other.name)) all.add(other);
      return { ...check, scope: joined([...all].map(({ scope }) => scope)) };
    };
    if (own.length > 0) return own.map(withNeeds);
    const { checks, areImported } = this.detected();
    return checks.map(({ name, ...fields }) => ({
      ...this.targetOf(v.parse(CheckSchema, fields)),
      name,
      origin: areImported ? "imported" : "detected",
    }));
  });

  targetOf(settings: CheckSettings): Target {
    const { run, dir, env, schema, files, dataset, min_pass_rate, junit, tests } = settings;
    const reading = readCommand(run ?? "", posix.join(this.project.root, dir), this.project.root);
    const particulars =
      Object.keys(env).length > 0 || schema || dataset ? [env, schema, files, dataset, min_pass_rate] : [];
    const key =
      particulars.length > 0 ? shortHash(reading.key, JSON.stringify([particulars, junit, tests])) : reading.key;
    const command = schema
      ? `validate ${files.join(" ")} against ${schema}`
      : dataset
        ? `${run} < each case of ${dataset}`
        : (run ?? "");
    return { settings, command, reading, key, scope: this.layout.inputsOf(settings) };
  }

  /** As the check that it comes to, if it does. */
  resolveCommand(command: string, dir = ".", known?: Reading): Target {
    const reading = known ?? readCommand(command, posix.join(this.project.root, dir), this.project.root);
    const own = {
      settings: { ...v.parse(CheckSchema, { run: "-" }), run: command, dir },
      command,
      reading,
      key: reading.key,
      scope: folderScope(wholeRunIn(reading)?.dir ?? "."),
    };
    const demandsOf = ({ steps }: Reading): string[] => steps.flatMap(({ demands = [] }) => demands);
    const meets = (check: Check): boolean =>
      demandsOf(check.reading).every((flag) => demandsOf(reading).includes(flag));
    const twin = checksNothing(reading)
      ? undefined
      : this.checks().find(
          (check) => (check.key === own.key || check.key === this.keyWithoutFolders(reading)) && meets(check),
        );
    // A report's path starts at the check's own folder.
    const from = (path: string | undefined): string | undefined =>
      path && posix.relative(`/${dir}`, posix.join("/", twin?.settings.dir ?? ".", path));
    return twin
      ? {
          ...twin,
          command,
          reading,
          settings: {
            ...twin.settings,
            run: command,
            dir,
            junit: from(twin.settings.junit),
            lcov: from(twin.settings.lcov),
          },
        }
      : own;
  }

  /** Naming the folders that hold every test, as in `pytest tests/`, chooses none of them. */
  private keyWithoutFolders(reading: Reading): string | undefined {
    const [step, ...others] = reading.steps;
    if (
      !step?.runner ||
      others.length > 0 ||
      reading.setsVariables ||
      !isAmong(step.words[0] ?? "", "pytest vitest jest bun")
    )
      return undefined;
    const pathOf = (word: string): string => posix.join(step.dir, word, "/");
    const folders = step.words
      .slice(1)
      .filter(
        (word, at) =>
          !step.words[at]?.startsWith("-") &&
          !(word === "test" && step.words[at] === "bun") &&
          kindOf(`${this.project.root}/${pathOf(word)}`) === "folder",
      );
    const isLeftOut = (path: string): boolean =>
      canRead(reading, path) &&
      (step.dir === "." || path.startsWith(`${step.dir}/`)) &&
      !folders.some((word) => path.startsWith(pathOf(word)));
    if (folders.length === 0 || this.tree.select("tests", isTestFile).some(isLeftOut)) return undefined;
    return keyOf([
      {
        ...step,
        words: step.words.filter((word, at) => (at === 1 && step.words[0] === "bun") || !folders.includes(word)),
      },
    ]);
  }

  /** A check's name, or a command. */
  resolve(text: string): Target {
    return this.checks().find(({ name }) => name === text) ?? this.resolveCommand(text);
  }

  /**
   * A hook or an MCP server runs only what a person has trusted. From a shell, a check that is found in the project's
   * own manifests needs no more trust than typing it would.
   */
  mayRun(check: Check, isFromShell: boolean): boolean {
    const { name, origin, settings } = check;
    if (settings.run === undefined || origin === "user" || (isFromShell && origin === "detected")) return true;
    if (isTrusted(this.project, trustItemOf(name, settings))) return true;
    const { checks, areImported } = this.detected();
    return (
      isFromShell &&
      !areImported &&
      Object.keys(settings.env).length === 0 &&
      checks.some(({ run, dir = "." }) => run === settings.run && dir === settings.dir)
    );
  }
}
