// What is installed in a folder of packages, by its manager's record. The packages' own files are never walked.

import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { shortHash } from "../base/short-hash.ts";
import { entriesIn, statOf } from "../shell/disk.ts";
import { nameOf } from "../shell/paths.ts";

export interface Installed {
  /** Differs once a package comes, goes or is replaced. */
  signature: string;
  /** The packages that are links, from the folder. No record tells of changes behind them. */
  links: string[];
}

/** The first that is there speaks for the folder. pnpm's second one holds the time of the install. */
const NODE_RECORDS = [".pnpm/lock.yaml", ".modules.yaml", ".package-lock.json", ".yarn-state.yml", ".yarn-integrity"];

/** By the folder's name. A record that is a folder counts by the names in it. */
const RECORDS = new Map([
  ["vendor", ["composer/installed.json", "modules.txt", "bundle/*/*/specifications"]],
  ["bundle", ["*/*/specifications"]],
  ["deps", ["*/hex_metadata.config"]],
  ["Pods", ["Manifest.lock"]],
]);
const PYTHON_MARKS = ["pyvenv.cfg", "conda-meta"];
const PYTHON_RECORDS = ["pyvenv.cfg", "conda-meta", "lib/*/site-packages"];

const sortedNames = (folder: string): string[] =>
  entriesIn(folder)
    .map(({ name }) => name)
    .filter((name) => !name.startsWith(".") && name !== "__pycache__")
    .sort();

function recordAt(path: string): string {
  return statOf(path)?.isFile() ? String(Bun.hash(readFileSync(path))) : sortedNames(path).join();
}

/** The paths that are there, where `*` is any one name. */
function expanded(folder: string, pattern: string): string[] {
  const step = (paths: string[], part: string): string[] =>
    paths.flatMap((path) => (part === "*" ? sortedNames(path) : [part]).map((name) => `${path}/${name}`));
  return pattern.split("/").reduce(step, [folder]).filter(existsSync);
}

function nodePackages(folder: string): Installed {
  const record = NODE_RECORDS.map((name) => `${folder}/${name}`).find(existsSync);
  // Bun leaves no record. It may share its files with other projects, whose installs move their change times.
  const stampOf = (name: string): string => {
    const stats = record ? undefined : statOf(`${folder}/${name}/package.json`);
    return stats ? `${stats.size} ${stats.ino} ${stats.mtimeMs}` : "";
  };
  const [lines, links]: [string[], string[]] = [[], []];
  const read = (scope: string): void => {
    for (const entry of entriesIn(`${folder}/${scope}`)) {
      const name = scope + entry.name;
      if (name.startsWith(".")) continue;
      if (entry.isSymbolicLink()) {
        const target = readlinkSync(`${folder}/${name}`);
        lines.push(`${name} ${target}`);
        if (!target.includes("node_modules/")) links.push(name);
      } else if (!scope && name.startsWith("@")) read(`${name}/`);
      else lines.push(`${name} ${stampOf(name)}`);
    }
  };
  read("");
  // A test runner makes the folder for its cache where nothing is installed.
  const signature = lines.length > 0 ? shortHash(recordAt(record ?? `${folder}/.bun`), ...lines.sort()) : "";
  return { signature, links };
}

/** Such packages find the project from their own place, so a link to them would lead back to it. */
export const isCopiedToLend = (folder: string): boolean => RECORDS.has(nameOf(folder));

/** Undefined for a folder that no manager fills. */
export function installedIn(folder: string): Installed | undefined {
  const name = nameOf(folder);
  if (name === "node_modules") return nodePackages(folder);
  const isPython = PYTHON_MARKS.some((mark) => existsSync(`${folder}/${mark}`));
  const records = (isPython ? PYTHON_RECORDS : (RECORDS.get(name) ?? [])).flatMap((one) => expanded(folder, one));
  return records.length > 0 ? { signature: shortHash(...records.map(recordAt)), links: [] } : undefined;
}
