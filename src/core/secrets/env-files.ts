import { parseEnv } from "node:util";
import { namesIn, readOwn } from "../base/files.ts";
import { type NamedSecrets, secretsAmong } from "./named.ts";

const ENV_FILE = /^\.(?:env|envrc|dev\.vars)(?:\.(?!.*(?:example|sample|template|dist))[\w.-]+)?$/;

/** A program that loads these may print their values, which no hook's own environment has. */
export function secretsInEnvFiles(...folders: string[]): NamedSecrets {
  const paths = [...new Set(folders)].flatMap((folder) =>
    namesIn(folder).flatMap((name) => (ENV_FILE.test(name) ? `${folder}/${name}` : [])),
  );
  return new Map(paths.flatMap((path) => [...secretsAmong(variablesIn(path))]));
}

function variablesIn(path: string): Record<string, string | undefined> {
  try {
    return parseEnv(readOwn(path)?.replace(/^\ufeff/, "") ?? "");
  } catch {
    // One that is closed to this process was closed to the program too.
    return {};
  }
}
