import type { Context } from "../../core/operation/context.ts";
import { ensureState } from "../../core/project/state.ts";
import { prepareModel } from "../../core/retrieval/model-files.ts";
import { chosenModel } from "../../core/retrieval/model-settings.ts";
import { explain } from "../../core/store/explain.ts";
import type { Offer } from "../backup/offer.ts";
import { offerFor } from "../backup/offer.ts";
import { type ComponentName, loadFeatures } from "../registry/components.ts";
import { askPerson } from "./ask.ts";

export interface Initialised {
  state_dir: string;
  model: string;
  /** Why there is no model, if there is none. */
  text_only: string | null;
  backup?: Offer & { restored: boolean };
}

export async function createStores(context: Context, components?: ComponentName[]): Promise<void> {
  ensureState(context.project);
  for (const feature of await loadFeatures(components)) {
    feature.index?.(context);
    if (components) feature.prepare?.(context);
  }
}

export async function fetchModel({ project, onProgress }: Context): Promise<void> {
  await prepareModel(chosenModel(project), onProgress);
}

/** A missing model is no failure: all but matching by meaning works without one. */
export async function initialise(context: Context): Promise<Initialised> {
  await createStores(context);
  const text_only = await fetchModel(context).then(
    () => null,
    (error) => explain(error).message,
  );
  return { state_dir: context.project.stateDir, model: chosenModel(context.project).name, text_only };
}

/** A person at a terminal is asked. Anyone else is told the command, as is a person who has something here to lose. */
export async function offerBackup(context: Context): Promise<Initialised["backup"]> {
  const offer = await offerFor(context.project);
  if (!offer) return undefined;
  if (!offer.is_free || !askPerson(`${offer.text} Restore it here?`, context)) return { ...offer, restored: false };
  const { restored } = await (await import("../backup/restore.ts")).restore(
    { backup: offer.path, yes: false },
    context,
  );
  return { ...offer, restored };
}
