// The files that embedding needs on disk: the model's, and the native libraries unpacked from the binary.

import { join } from "node:path";
import { onnxRuntime, sqliteVec } from "#native";
import { sha256 } from "../base/digest.ts";
import { Failure, messageOf } from "../base/failure.ts";
import { digestAt, writeAtomically } from "../base/files.ts";
import { cachedPath, isIntact, unpackUnlessIntact } from "../base/native.ts";
import { userCacheDir } from "../base/user-dirs.ts";
import { explain } from "../store/explain.ts";
import { download } from "./download.ts";
import type { ModelChoice } from "./model-settings.ts";

/** A model whose files are all there and checked. Vectors are stored under its id. */
export interface ReadyModel extends ModelChoice {
  id: string;
  libraries: { onnxRuntime: string; sqliteVec: string };
}

export type OnProgress = (label: string, done: number, total: number) => void;

/** The model, or undefined while `prepareModel` has something to fetch, unpack or replace. */
export function readyModel(choice: ModelChoice): ReadyModel | undefined {
  const digests: string[] = [];
  for (const file of Object.values(choice.profile.files)) {
    const digest = digestAt(join(choice.dir, file.path));
    if (choice.isUsers && !digest) {
      throw new Failure("model_unavailable", `${choice.dir} has no ${file.path}. Add it, or correct \`model_dir\`.`);
    }
    if (!digest || (!choice.isUsers && digest !== file.sha256)) return undefined;
    digests.push(digest);
  }
  if (![onnxRuntime, sqliteVec].every(isIntact)) return undefined;
  return {
    ...choice,
    id: sha256([choice.name, ...digests].join(" ")).slice(0, 12),
    libraries: { onnxRuntime: cachedPath(onnxRuntime), sqliteVec: cachedPath(sqliteVec) },
  };
}

export async function prepareModel(choice: ModelChoice, onProgress?: OnProgress): Promise<ReadyModel> {
  const already = readyModel(choice);
  if (already) return already;

  const files = choice.isUsers ? [] : Object.values(choice.profile.files);
  const total = files.reduce((sum, file) => sum + file.bytes, 0);
  const label = `Fetching ${choice.name} (${Math.round(total / 1e6)} MB)`;
  let done = 0;
  for (const file of files) {
    const path = join(choice.dir, file.path);
    const digest = digestAt(path);
    if (digest !== file.sha256) {
      const fetching = download(choice.profile, file, (bytes) => onProgress?.(label, done + bytes, total));
      const bytes = await fetching.catch((error) => {
        throw digest ? new Failure("model_unavailable", `${path} is damaged. ${messageOf(error)}`) : error;
      });
      try {
        writeAtomically(path, bytes);
      } catch (error) {
        throw explain(error, choice.dir);
      }
    }
    done += file.bytes;
  }
  for (const library of [onnxRuntime, sqliteVec]) unpackUnlessIntact(library);

  const ready = readyModel(choice);
  if (ready) return ready;
  throw new Failure("model_unavailable", `Files in ${userCacheDir()} changed as they were written. Try again.`);
}
