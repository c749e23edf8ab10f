import { basename } from "node:path";
import * as v from "valibot";
import { choice } from "../../core/base/issues.ts";
import { ageOf, columns } from "../../core/base/words.ts";
import { defineOperation, type Operation } from "../../core/operation/operation.ts";
import { orPersonal } from "../../core/operation/personal.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { STORE_NAMES } from "../../core/store/durable.ts";
import { startUpkeep } from "../../core/store/start-upkeep.ts";
import type { Restored } from "./restore.ts";
import { contentsOf, durableStores } from "./stores.ts";

const backup = defineOperation({
  name: "backup",
  summary: "Copy all that cannot be rebuilt, to a place outside the clone. Safe while agents work.",
  tier: "shell",
  input: v.strictObject({ out: v.optional(v.pipe(v.string(), v.nonEmpty("must not be blank"))) }),
  cli: {
    positionals: ["out"],
    help: { out: "A new folder for it; by default, one under $XDG_STATE_HOME/rutter/backups" },
  },
  ignoresConfig: true,
  async run({ out }, context) {
    const { path, at, stores, damaged } = await (await import("./make.ts")).backUp(context, out);
    return { path, at, holds: contentsOf({ stores }, await durableStores()), damaged };
  },
  render: ({ path, holds, damaged }) =>
    [
      `Backed up ${holds} to ${path}`,
      ...damaged.map((name) => `The ${name} store is damaged, and was left out. Run \`rutter doctor --fix\`.`),
    ].join("\n"),
  fellShort: ({ damaged }) => damaged.length > 0,
});

const list = defineOperation({
  name: "backup_list",
  summary: "List the backups of this repository, from every clone of it, newest first.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  async run(_input, { project }) {
    const stores = await durableStores();
    const backups = (await import("../../core/store/backups/catalogue.ts")).backupsOf(project).map((one) => ({
      name: basename(one.path),
      path: one.path,
      at: one.at,
      reason: one.reason,
      project: one.project,
      this_clone: one.isOwn,
      holds: contentsOf(one, stores),
    }));
    return { backups };
  },
  render: ({ backups }) =>
    columns(
      backups.map(({ name, at, holds, this_clone, project }) => [
        name,
        ageOf(at),
        holds,
        this_clone ? "" : `from another clone, at ${project}`,
      ]),
    ).join("\n") || "There is no backup yet. `rutter backup` makes one now.",
});

function renderRestored({ restored, backup: { path, at }, stores, previous, set_aside, personal }: Restored): string {
  const source = `${path}, made ${ageOf(at)}`;
  if (!restored) {
    const rows = stores.map(({ name, now, holds }) => [
      `  ${name}`,
      now === null ? "unreadable" : now.toLocaleString("en"),
      holds,
    ]);
    return [
      `This would go back to ${source}:`,
      ...columns([["", "now", "in the backup"], ...rows]),
      "Nothing was changed. To go ahead, pass --yes. What is there now is backed up first.",
    ].join("\n");
  }
  const holds = stores.flatMap((store) => (store.in_backup > 0 ? store.holds : [])).join(", ");
  return [
    `Restored ${holds || "an empty store"} from ${source}.`,
    ...(previous ? [`To undo this: rutter restore ${basename(previous)}${personal ? " --personal" : ""} --yes`] : []),
    ...set_aside.map((folder) => `A damaged database is kept in ${folder}.`),
  ].join("\n");
}

const restore = defineOperation({
  name: "restore",
  summary: "Put a backup in place of the stores. It previews first, unless they are empty.",
  tier: "shell",
  input: v.strictObject({
    backup: v.optional(v.pipe(v.string(), v.nonEmpty("must not be blank"))),
    only: v.optional(v.array(choice(STORE_NAMES))),
    yes: switchedOff,
  }),
  cli: {
    positionals: ["backup"],
    help: {
      backup: "Its folder, or its name or the start of that; by default, your last or the newest",
      only: `Just this store: ${STORE_NAMES.join(", ")}`,
      yes: "Replace what is there",
    },
  },
  ignoresConfig: true,
  async run(input, context) {
    const result = await (await import("./restore.ts")).restore(input, context);
    if (result.restored) startUpkeep(context.project);
    return result;
  },
  render: renderRestored,
  fellShort: ({ restored }) => !restored,
});

export const BACKUP_COMMANDS = [backup, list, restore].map((command: Operation) =>
  orPersonal(command, "Of your personal memories, which are in no project's backup"),
);
