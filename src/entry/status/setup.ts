import { ageOf, counted } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Need, Overview } from "../../core/operation/overview.ts";
import type { Project } from "../../core/project/project.ts";
import { backupsOf } from "../../core/store/backups/catalogue.ts";
import { lossText } from "../../core/store/losses.ts";
import { lossesAmong, newestOwn, offerFor } from "../backup/offer.ts";
import { durableStores } from "../backup/stores.ts";
import { reviewProject } from "../registry/settings.ts";
import { componentsOf, wiringsOf } from "../setup/installed.ts";
import { openOffer } from "../setup/learn/answer.ts";

/** Such as "Claude Code: memory, guards". Agents with the same components share an entry. */
async function installsOf(project: Project): Promise<string[]> {
  const wirings = await Promise.all(
    (await wiringsOf(project)).map(async ([harness, site]) => ({
      title: harness.title,
      components: componentsOf((await harness.installer()).inspect(site)).join(", "),
    })),
  );
  return [...Map.groupBy(wirings, ({ components }) => components)].flatMap(([components, own]) =>
    components ? `${own.map(({ title }) => title).join(", ")}: ${components}` : [],
  );
}

export async function setupOverview(context: Context): Promise<Overview> {
  const { project } = context;
  const [installs, { errors, warnings, untrusted }] = await Promise.all([installsOf(project), reviewProject(context)]);
  const fromRoot = (text: string): string => text.replaceAll(`${project.root}/`, "");
  const needs: Need[] = [];
  if (errors[0]) needs.push({ kind: "config", text: fromRoot(errors[0]), command: "rutter doctor", isUrgent: true });
  if (untrusted[0]) {
    const text = `${counted(untrusted.length, "setting is", "settings are")} ignored until you have reviewed them, such as ${untrusted[0].name}.`;
    needs.push({
      kind: "untrusted",
      text: untrusted[1] ? text : `Ignored until you have reviewed it: ${untrusted[0].name}.`,
      command: "rutter trust",
    });
  }
  // The warnings about what is untrusted come last.
  if (warnings[0] && warnings.length > untrusted.length)
    needs.push({ kind: "skipped", text: fromRoot(warnings[0]), command: "rutter doctor" });
  if (installs.length === 0)
    needs.push({ kind: "uninstalled", text: "No agent here has Rutter's hooks and tools.", command: "rutter install" });
  const backups = backupsOf(project);
  for (const { store, loss } of lossesAmong(project, backups, await durableStores()))
    needs.push({
      kind: "lost",
      text: lossText(store.database.file, loss),
      command: "rutter doctor --fix",
      isUrgent: true,
    });
  const offer = await offerFor(project, backups);
  if (offer) needs.push({ kind: "backup", text: offer.text, command: offer.command });
  if (installs.some((install) => install.includes("memory"))) needs.push(...openOffer(project));
  const newest = newestOwn(backups);
  return {
    summary: `${installs.join("; ") || "Not installed"}.${newest ? ` Backed up ${ageOf(newest.at)}.` : ""}`,
    needs,
  };
}
