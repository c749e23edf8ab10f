// The notices are drawn from what the bundler really read, so that a new dependency cannot be forgotten.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { MAC_SQLITE } from "../mac-sqlite.ts";
import { ROOT } from "../run.ts";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
  repository?: string | { url: string };
}

const read = (...path: string[]): string => readFileSync(join(...path), "utf8").trim();

export async function bundledPackages(metafile: string): Promise<string[]> {
  const { inputs } = await Bun.file(metafile).json();
  return Object.keys(inputs).flatMap((input) => {
    const dir = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
    return dir ? [resolve(ROOT, dir)] : [];
  });
}

function noticeOf(dir: string): string {
  const { name, version, license, author, repository }: Manifest = JSON.parse(read(dir, "package.json"));
  const texts = readdirSync(dir).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (!license && texts.length === 0) throw new Error(`${name} names no licence, so it cannot be shipped.`);
  return [
    `${name} ${version}`,
    license && `Licence: ${license}`,
    author && `Author: ${typeof author === "string" ? author : author.name}`,
    repository && `Source: ${typeof repository === "string" ? repository : repository.url}`,
    texts.length === 0 &&
      "The package holds no licence text. Its copyright and third-party notices are with its source.",
    ...texts.map((file) => `\n${read(dir, file)}`),
  ]
    .filter(Boolean)
    .join("\n");
}

export async function renderNotices(packageDirs: string[], embedsSqlite: boolean): Promise<string> {
  const mitTerms = read(ROOT, "LICENSE").replace(/^.*?(?=Permission is)/s, "");
  const sections = [
    "The rutter binary contains the following software.",
    `Bun ${Bun.version}, the runtime\n\n${read(ROOT, "node_modules/bun-types/docs/project/license.mdx")}`,
    ...(embedsSqlite ? [`SQLite ${MAC_SQLITE.version}, as built by conda-forge\nIn the public domain.`] : []),
    ...[...new Set(packageDirs)].map(noticeOf).sort(),
    `The terms of the MIT licence, for each package above that names it without its text\n\n${mitTerms}`,
  ];
  return `${sections.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
