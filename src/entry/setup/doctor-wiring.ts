import { readOwn, statIfThere } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import { counted } from "../../core/base/words.ts";
import type { EventKind } from "../../core/call/event.ts";
import type { Probes } from "../../core/operation/component.ts";
import { logPath } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import type { Harness, Installed, Installer, Site } from "../../harness/harness.ts";
import { DEFAULT_HARNESS } from "../../harness/index.ts";
import { COMPONENTS, probeToolOf } from "../registry/components.ts";
import { check, type Diagnosis, failed, passed, type Result } from "./check.ts";
import { checkVersion } from "./doctor-version.ts";
import { connectServer, fireHook, placeAt } from "./fire.ts";
import { componentsOf, worktreesFor } from "./installed.ts";

const REINSTALL = "Run `rutter doctor --fix`.";

/** A settings file can come with a clone, so the only program that the doctor runs from one is this binary. */
function whyNotRun([program = ""]: string[]): Result | undefined {
  if (!statIfThere(program)) return failed(`${program} does not exist.`, REINSTALL);
  if (realPath(program) === process.execPath) return undefined;
  return failed(
    `It runs another binary, ${program}.`,
    "Run that one's doctor, or `rutter install --force` to use this one.",
  );
}

function checkHook(
  installer: Installer,
  project: Project,
  event: EventKind,
  command: string[],
  probe: string | undefined,
): Result {
  const hookFailures = (): string[] => readOwn(logPath(project))?.match(/ hook .*/g) ?? [];
  const before = hookFailures().length;
  const payload = installer.samplePayload(event, project.root, probe ?? "");
  const { succeeded, output, ms } = fireHook(command, payload, placeAt(project.root, { RUTTER_TRIAL: "1" }));
  const logged = hookFailures().slice(before).at(-1);
  if (!succeeded) return failed("It crashed or timed out.", "Install the binary afresh.");
  if (logged) return failed(`It failed inside:${logged}.`, "Mend the failures above.");
  if (probe !== undefined && !output) return failed("It gave no answer.", REINSTALL);
  return passed(`${output ? "answered" : "ran"} in ${ms} ms`);
}

async function checkServer(project: Project, command: string[], tool: string): Promise<Result> {
  await using server = await connectServer(
    command.map((word) => word.replace(/^\$\{workspaceFolder\}$/, () => project.root)),
    placeAt(project.root),
  );
  const tools = await server.toolNames();
  if (tools.length === 0) return failed("It lists no tools.", REINSTALL);
  const { text, isError } = await server.call(tool, {});
  if (isError) return failed(`A call failed: ${text.split("\n")[0]}`, "Mend the failures above.");
  return passed(`${counted(tools.length, "tool")}, and a call answered`);
}

export async function checkWiring(
  harness: Harness,
  site: Site,
  project: Project,
  probes: Probes,
): Promise<Diagnosis[]> {
  const installer = await harness.installer();
  let installed: Installed | undefined;
  const checks = await check(harness.name, () => {
    installed = installer.inspect(site);
    return installed.findings.map(({ level, problem, fix }) => ({ level, detail: problem, fix }));
  });
  if (!installed) return checks;
  const { hooks, server, folders } = installed;
  if (hooks.length === 0 && !server) {
    return [
      {
        name: harness.name,
        level: "warn",
        detail: `Rutter is not installed for ${harness.title} here.`,
        fix: "Run `rutter install`.",
      },
    ];
  }

  checks.push(...(await check("version", () => checkVersion(harness))));
  const components = componentsOf(installed);
  const worktrees = worktreesFor(components, site);
  if (worktrees && folders && !(folders.includes(worktrees) && statIfThere(worktrees)))
    checks.push({
      name: harness.name,
      level: "warn",
      detail: `${harness.title} may not edit in ${worktrees}, where tasks' worktrees are made.`,
      fix: `Run \`rutter install --harness ${harness.name} --components tasks${site.isUsers ? " --user" : ""}\`.`,
    });
  const missing = failed("It is not installed.", REINSTALL);
  for (const event of new Set(components.flatMap((name) => COMPONENTS[name].events))) {
    if (installer.events?.includes(event) === false) continue;
    // A probe is for one harness's components, and only these events can be staged in every harness.
    const isStaged = harness !== DEFAULT_HARNESS ? event === "before-tool" && components.includes("guards") : true;
    const command = hooks.find((hook) => hook.event === event)?.command;
    const look = (): Result =>
      command
        ? (whyNotRun(command) ?? checkHook(installer, project, event, command, isStaged ? probes[event] : undefined))
        : missing;
    checks.push(...(await check(`${event} hook`, look)));
  }
  const tool = probeToolOf(components);
  if (!tool) return checks;
  checks.push(
    ...(await check("MCP server", () =>
      server ? (whyNotRun(server) ?? checkServer(project, server, tool)) : missing,
    )),
  );
  return checks;
}
