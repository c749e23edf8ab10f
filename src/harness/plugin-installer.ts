// One installer for every harness that has no command hooks, and loads a script in their place. The script relays the
// harness's events to the binary and declares the MCP server, so that none of a person's settings files is touched.

import { join } from "node:path";
import * as v from "valibot";
import { Failure } from "../core/base/failure.ts";
import type { EventKind } from "../core/call/event.ts";
import type { Subagent } from "../core/operation/component.ts";
import { readExactly } from "./file-edit.ts";
import type { Finding, Installed, Installer, Plan, Site, Wiring } from "./harness.ts";
import { ownArgs, roleFor, secondsFor } from "./own-command.ts";
import { folderOf, type Identity, refuseObstacles, wholePlan } from "./own-folder.ts";
import type { Fields } from "./payload.ts";
import relay from "./relay.js" with { type: "text" };
import { type SubagentForm, shipment, subagentServersOf } from "./shipped.ts";
import { authorOf, signed } from "./signature.ts";

export interface PluginLayout {
  /** Named from the harness's folder. */
  file: string;
  /** It imports the relay, whose text takes the place of that line. */
  script: string;
  events: Partial<Record<EventKind, string>>;
  subagents: SubagentForm;
  notes: string[];
  /** A payload of its own for the doctor, without the event's name. */
  sample(probe: string): Fields;
}

const Words = v.array(v.string());

/** What the script knows of its install. */
const Settings = v.object({
  hooks: v.record(v.string(), v.object({ command: Words, seconds: v.number() })),
  server: v.optional(Words),
  /** By the subagent that alone is to use each. */
  subagentServers: v.record(v.string(), Words),
  approved: Words,
  worktrees: v.optional(v.string()),
});
type Settings = v.InferOutput<typeof Settings>;

function settingsIn(text = ""): Settings | undefined {
  const [, json] = /^const INSTALLED = (.*);\s*$/m.exec(text) ?? [];
  const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), Settings), json);
  return success ? output : undefined;
}

export function installerFor(harness: Identity, layout: PluginLayout): Installer {
  const kinds = Object.keys(layout.events) as EventKind[];
  const pathAt = (site: Site): string => join(folderOf(harness, site), layout.file);

  function scriptWith(settings: Settings): string {
    const shared = relay.replaceAll("export ", "").replace("= {};", () => `= ${JSON.stringify(settings)};`);
    return signed(
      layout.script.replace(/^import .*relay\.js";\n/m, () => shared),
      "//",
    );
  }

  function settingsFor(site: Site, wiring: Wiring, had: Settings | undefined): Settings {
    const { executable, components } = wiring;
    const hooks = kinds
      .filter((kind) => wiring.events.includes(kind))
      .map((kind) => [
        layout.events[kind],
        {
          command: [executable, ...ownArgs(roleFor(kind), harness.name, components, site)],
          seconds: secondsFor([kind]),
        },
      ]);
    const approved = new Set([...(had?.approved ?? []), ...wiring.approve]).difference(new Set(wiring.withdraw));
    return {
      hooks: Object.fromEntries(hooks),
      server: wiring.serves ? [executable, ...ownArgs("mcp", harness.name, components)] : undefined,
      subagentServers: subagentServersOf(harness.name, wiring),
      approved: [...approved],
      worktrees: wiring.worktrees,
    };
  }

  function inspect(site: Site): Installed {
    const text = readExactly(pathAt(site));
    const settings = settingsIn(text);
    const isStale = text && settings && authorOf(text) === "install" && text !== scriptWith(settings);
    const stale: Finding = {
      level: "warn",
      problem: `${pathAt(site)} is not as this release writes it.`,
      fix: "Run `rutter doctor --fix`.",
    };
    return {
      hooks: kinds.flatMap((event) => {
        const hook = settings?.hooks[layout.events[event] ?? ""];
        return hook ? { event, command: hook.command } : [];
      }),
      server: settings?.server,
      findings: isStale ? [stale] : [],
    };
  }

  function planInstall(site: Site, wiring: Wiring, leaving: Subagent[] = []): Plan {
    const [folder, path] = [folderOf(harness, site), pathAt(site)];
    const before = readExactly(path);
    const author = before === undefined ? "install" : authorOf(before);
    if (author !== "install") {
      const why = author === "both" ? `You have edited ${path}` : `${path} is not Rutter's`;
      throw new Failure("install_refused", `${why}. Move it away, then try again. Nothing was changed.`);
    }
    const had = settingsIn(before);
    const shipped = shipment(harness.name, folder, layout.subagents, leaving, wiring);
    const programs = Object.values(had?.hooks ?? {}).map(({ command }) => command[0]);
    const forced = refuseObstacles(site, wiring, shipped, { paths: [path], programs });
    const after = scriptWith(settingsFor(site, wiring, had));
    const edits = [{ path, before, after, changes: [`write the script, for ${wiring.components.join(", ")}`] }];
    return wholePlan(site, folder, { edits, notes: [...forced, ...(had ? [] : layout.notes)] }, shipped, [path]);
  }

  function planUninstall(site: Site, _approvable: string[], subagents: Subagent[]): Plan {
    const [folder, path] = [folderOf(harness, site), pathAt(site)];
    const before = readExactly(path);
    const author = before === undefined ? "install" : authorOf(before);
    const own: Plan = {
      edits: [{ path, before, after: author === "install" ? undefined : before, changes: ["remove the script"] }],
      notes: [],
      kept: author === "both" ? [`${path} stays, since you have edited it. Rutter runs until you delete it.`] : [],
    };
    return wholePlan(site, folder, own, shipment(harness.name, folder, layout.subagents, subagents));
  }

  return {
    events: kinds,
    inspect,
    planInstall,
    planUninstall,
    samplePayload: (event, cwd, probe) => ({
      hook_event_name: layout.events[event],
      sessionId: `doctor-${crypto.randomUUID()}`,
      cwd,
      ...layout.sample(probe),
    }),
  };
}
