import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import { readOwn, statIfThere } from "../../core/base/files.ts";
import { counted } from "../../core/base/words.ts";
import type { Feature, Probes } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { withPersonal } from "../../core/operation/personal.ts";
import { git } from "../../core/project/git.ts";
import { logPath } from "../../core/project/log.ts";
import { LOOSE_STATE, type Project } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import { requireKnownTrust } from "../../core/project/trust.ts";
import { prepareModel } from "../../core/retrieval/model-files.ts";
import { chosenModel } from "../../core/retrieval/model-settings.ts";
import { hasDatabase } from "../../core/store/durable.ts";
import { isDamaged } from "../../core/store/open.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import type { Harness, Site } from "../../harness/harness.ts";
import {
  COMPONENTS,
  type ComponentName,
  componentsIn,
  loadFeatures,
  personalFeatures,
} from "../registry/components.ts";
import { reviewProject } from "../registry/settings.ts";
import { isEnabled } from "../service/client.ts";
import { startService } from "../service/control.ts";
import { check, type Diagnosis, failed, passed, type Result, warned } from "./check.ts";
import { checkBackups } from "./doctor-backups.ts";
import { checkWiring } from "./doctor-wiring.ts";
import { componentsOf, wiringsOf } from "./installed.ts";

async function checkConfig(context: Context): Promise<Result[]> {
  requireKnownTrust(context.project);
  const { errors, warnings } = await reviewProject(context);
  const verdicts = [
    ...errors.map((error) => failed(error, "Correct that setting, or remove it.")),
    ...warnings.map((warning) =>
      warned(
        warning,
        warning.includes("`rutter trust`") ? "Read it with `rutter trust --print-only`." : "Correct that file.",
      ),
    ),
  ];
  return verdicts.length > 0 ? verdicts : [passed("valid")];
}

const OLDEST_GIT = "2.34.0";

function checkGit({ root }: Project): Result {
  const [version = "0.0.0"] = /\d+\.\d+\.\d+/.exec(git(root, ["version"]).stdout) ?? [];
  return Bun.semver.order(version, OLDEST_GIT) < 0
    ? warned(`git ${version} is older than any that Rutter is tested with.`, `Install git ${OLDEST_GIT} or later.`)
    : passed(version);
}

function checkState(project: Project): Result[] {
  const { stateDir, commonDir } = project;
  if (!hasState(project)) return [failed(`There is no store in ${stateDir}.`, "Run `rutter install`.")];
  accessSync(stateDir, constants.W_OK);
  const verdicts = [
    statSync(stateDir).mode & 0o077
      ? failed(`Other users can enter ${stateDir}.`, "Run `rutter doctor --fix`.")
      : passed(stateDir),
  ];
  const listStrays = ["ls-files", "--others", "-z", "--", `:(glob)**/${LOOSE_STATE}/memory.db`];
  for (const stray of commonDir ? git(project.root, listStrays).stdout.split("\0").filter(Boolean) : []) {
    const fix = "Copy its .rutter folder to a folder outside git, export there, and import here.";
    verdicts.push(warned(`${stray} was made before this repository, and is no longer used.`, fix));
  }
  return verdicts;
}

/** Adds the feature's own to `probes`. */
async function checkFeature(feature: Feature, context: Context, probes: Probes): Promise<Result> {
  const { store } = feature;
  if (hasDatabase(store) && isDamaged(context.project, store))
    return failed(
      `${store.database.file} is damaged, and was left as it is.`,
      "Run `rutter doctor --fix`, which keeps it and recovers what it can.",
    );
  const { summary, probes: own } = await feature.verify(context);
  Object.assign(probes, own);
  return passed(summary);
}

async function checkPersonal(context: Context): Promise<Diagnosis[]> {
  const { project } = context;
  const checks = await check("personal state", () => checkState(project), project.stateDir);
  for (const feature of await personalFeatures())
    checks.push(
      ...(await check(`personal ${feature.name}`, () => checkFeature(feature, context, {}), project.stateDir)),
    );
  return [...checks, ...(await check("personal backups", () => checkBackups(project), project.stateDir))];
}

async function checkModel({ project }: Context): Promise<Result> {
  const choice = chosenModel(project);
  const isAbsent = Object.values(choice.profile.files).some((file) => !statIfThere(join(choice.dir, file.path)));
  if (isAbsent && !choice.isUsers) {
    return warned(
      `${choice.name} is not fetched yet, so lessons match by their words alone.`,
      "Run `rutter init` when online.",
    );
  }
  // Replaces any file that fails its hash, as the service would.
  await prepareModel(choice);
  return passed(`${choice.name} in ${choice.dir}${choice.isUsers ? "" : ", hashes match"}`);
}

async function checkService(project: Project): Promise<Result> {
  if (!isEnabled(project)) return passed("switched off, so searches go by words alone");
  const { pid, model, backlog } = await startService(project);
  if (model.state !== "ready") {
    return failed(model.problem ?? "The service has no model.", "Correct that, then run `rutter service start`.");
  }
  return passed(
    `process ${pid}, model and sqlite-vec loaded${backlog ? `, ${counted(backlog, "passage")} to embed` : ""}`,
  );
}

function checkLog(project: Project): Result[] {
  const since = new Date(Date.now() - DAY_MS).toISOString();
  const recent = (readOwn(logPath(project)) ?? "").split("\n").filter((line) => /^\d/.test(line) && line > since);
  if (recent.length === 0) return [];
  const detail = `${counted(recent.length, "failure")} logged in the last day, the latest: ${recent.at(-1)}`;
  return [warned(detail, `If the checks above pass, it has cleared. The rest are in ${logPath(project)}.`)];
}

/** Those that are installed, or memory, which a person can use with none. A settings file's faults are reported later. */
async function componentsToCheck(wirings: [Harness, Site][]): Promise<ComponentName[]> {
  const inspections = wirings.map(async ([harness, site]) => componentsOf((await harness.installer()).inspect(site)));
  const installed = (await Promise.all(inspections.map((inspection) => inspection.catch(() => [])))).flat();
  return componentsIn(installed.join() || "memory");
}

export async function diagnose(context: Context): Promise<Diagnosis[]> {
  const { project } = context;
  const checks: Diagnosis[] = [];
  const run = async (name: string, look: Parameters<typeof check>[1]): Promise<boolean> => {
    const results = await check(name, look, project.stateDir);
    checks.push(...results);
    return results.every(({ level }) => level === "ok");
  };

  await run("config", () => checkConfig(context));
  if (project.commonDir) await run("git", () => checkGit(project));
  await run("state", () => checkState(project));
  const probes: Probes = {};
  const wirings = await wiringsOf(project);
  const components = await componentsToCheck(wirings);
  const wantsService = components.some((name) => COMPONENTS[name].usesService);
  let areSound = hasState(project);
  const installed = await loadFeatures(components);
  for (const feature of (await loadFeatures()).filter((one) => installed.includes(one) || one.hasState?.(project))) {
    const isSound = await run(feature.name, () =>
      checkFeature(feature, context, installed.includes(feature) ? probes : {}),
    );
    areSound &&= isSound;
  }
  if (hasState(project)) await run("backups", () => checkBackups(project));
  checks.push(...((await withPersonal(context, checkPersonal)) ?? []));
  if (wantsService && (await run("model", () => checkModel(context))) && areSound)
    await run("service", () => checkService(project));
  for (const [harness, site] of wirings) {
    const own = await checkWiring(harness, site, project, probes);
    const prefixed = ({ name, ...rest }: Diagnosis): Diagnosis => ({
      name: name === harness.name ? name : `${harness.name} ${name}`,
      ...rest,
    });
    checks.push(...(wirings.length > 1 ? own.map(prefixed) : own));
  }
  await run("log", () => checkLog(project));
  return checks;
}
