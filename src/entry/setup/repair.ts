// What `rutter doctor --fix` mends before it checks.

import { chmodSync, statSync } from "node:fs";
import * as libraries from "#native";
import { statIfThere } from "../../core/base/files.ts";
import { cachedPath, unpackUnlessIntact } from "../../core/base/native.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { withPersonal } from "../../core/operation/personal.ts";
import { ensureState, hasState } from "../../core/project/state.ts";
import { applyEdits } from "../../harness/file-edit.ts";
import { recover } from "../backup/recover.ts";
import { refill } from "../backup/refill.ts";
import { loadFeatures, personalFeatures } from "../registry/components.ts";
import { releaseProject } from "../service/control.ts";
import { check, type Diagnosis, type Result } from "./check.ts";
import { rewire } from "./install.ts";
import { wiringsOf } from "./installed.ts";

const fixed = (...details: (string | false | undefined)[]): Result[] =>
  details.flatMap((detail) => (detail ? { level: "fixed", detail } : []));

function mendLibraries(): Result[] {
  const cached = Object.values(libraries).flatMap((library) =>
    library && statIfThere(cachedPath(library)) ? library : [],
  );
  return fixed(
    ...cached.map((library) => unpackUnlessIntact(library) && `${library.name} was damaged, and is unpacked again.`),
  );
}

async function mendState({ project, resources, inventory }: Context): Promise<Result[]> {
  const isOpen = (statSync(project.stateDir).mode & 0o777) !== 0o700;
  if (isOpen) chmodSync(project.stateDir, 0o700);
  const renewed = (await inventory()).expendable.flatMap(({ open }) => resources.use(open).mend() ?? []);
  return fixed(
    isOpen && "The folder is now yours alone.",
    ...renewed.map((file) => `${file} was damaged, and starts afresh.`),
  );
}

async function mendFeature(feature: Feature, context: Context): Promise<Result[]> {
  const [recovered, refilled] = [recover(feature, context), await refill(feature, context)];
  const rebuilt = await feature.rebuild?.(context);
  return fixed(recovered, refilled, rebuilt, feature.afterRestore?.(context));
}

export async function repair(context: Context): Promise<Diagnosis[]> {
  const { project } = context;
  const checks: Diagnosis[] = [];
  const mend = async (name: string, work: Parameters<typeof check>[1], owner = context): Promise<void> =>
    void checks.push(...(await check(name, work, owner.project.stateDir)));

  for (const [harness, site] of await wiringsOf(project)) {
    await mend(harness.name, async () => {
      const edits = await rewire(harness, site);
      if (edits.length > 0 && !site.isUsers) ensureState(project);
      applyEdits(edits);
      return fixed(...edits.map(({ path, changes }) => changes.length > 0 && `${path}: ${changes.join("; ")}`));
    });
  }
  await mend("libraries", mendLibraries);
  const mendStores = async (owner: Context, features: Feature[], prefix = ""): Promise<void> => {
    await mend(`${prefix}service`, () => releaseProject(owner.project).then(() => []), owner);
    await mend(`${prefix}state`, () => mendState(owner), owner);
    for (const feature of features) await mend(prefix + feature.name, () => mendFeature(feature, owner), owner);
  };
  if (hasState(project)) await mendStores(context, await loadFeatures());
  await withPersonal(context, async (personal) => mendStores(personal, await personalFeatures(), "personal "));
  return checks;
}
