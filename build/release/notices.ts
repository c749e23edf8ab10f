// The notices are drawn from what the bundler really read, so that a new dependency cannot be forgotten.
import { resolve } from "node:path";
import { MAC_SQLITE } from "../mac-sqlite.ts";
import { ROOT } from "../run.ts";
import { linkedNotices } from "./linked-notices.ts";
import { noticeOf, read } from "./notice.ts";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
  repository?: string | { url: string };
}

export async function bundledPackages(metafile: string): Promise<string[]> {
  const { inputs } = await Bun.file(metafile).json();
  return Object.keys(inputs).flatMap((input) => {
    const dir = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
    return dir ? [resolve(ROOT, dir)] : [];
  });
}

function packageNotice(folder: string): string {
  const { name, version, license, author, repository }: Manifest = JSON.parse(read(folder, "package.json"));
  return noticeOf({
    name,
    version,
    license,
    author: typeof author === "string" ? author : author?.name,
    source: typeof repository === "string" ? repository : repository?.url,
    folder,
  });
}

export async function renderNotices(packageDirs: string[], embedsSqlite: boolean): Promise<string> {
  const mitTerms = read(ROOT, "LICENSE").replace(/^.*?(?=Permission is)/s, "");
  const sections = [
    "The rutter binary contains the following software.",
    `Bun ${Bun.version}, the runtime\n\n${read(ROOT, "node_modules/bun-types/docs/project/license.mdx")}`,
    ...(embedsSqlite ? [`SQLite ${MAC_SQLITE.version}, as built by conda-forge\nIn the public domain.`] : []),
    ...[...new Set(packageDirs)].map(packageNotice).sort(),
    ...(await linkedNotices()),
    `The terms of the MIT licence, for each package above that names it without its text\n\n${mitTerms}`,
  ];
  return `${sections.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
