// A virtual environment of the worktree's own that reads the lender's packages, so that installing in it changes nothing there.

import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readOwn } from "../../base/files.ts";
import { kindOf } from "../../shell/disk.ts";
import { copyRedirected } from "./packages.ts";
import type { Redirect } from "./redirect.ts";

const lineFor = (lender: string): string => `borrowed-from = ${lender}\n`;

export const isBorrowedFrom = (lender: string, environment: string): boolean =>
  readOwn(`${environment}/pyvenv.cfg`)?.includes(lineFor(lender)) ?? false;

/** From the environment's folder. */
export function sitePackagesIn(environment: string): string | undefined {
  if (!kindOf(`${environment}/pyvenv.cfg`)) return undefined;
  return [...new Bun.Glob("lib/*/site-packages").scanSync({ cwd: environment, onlyFiles: false })][0];
}

export function lendEnvironment(from: string, to: string, redirect: Redirect): void {
  const packages = sitePackagesIn(from);
  if (!packages || kindOf(to)) return;
  const redirected = (text: string): string => redirect.text(text, [from, to]);
  for (const folder of ["bin", packages]) mkdirSync(join(to, folder), { recursive: true });
  writeFileSync(`${to}/.gitignore`, "*\n");
  for (const entry of readdirSync(`${from}/bin`, { withFileTypes: true })) {
    const [source, copy] = [`${from}/bin/${entry.name}`, `${to}/bin/${entry.name}`];
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), copy);
    else if (entry.isFile()) copyRedirected(source, copy, redirected);
  }
  for (const name of readdirSync(join(from, packages)).filter((one) => /\.pth$|^_+editable.*\.py$/.test(one)))
    copyRedirected(join(from, packages, name), join(to, packages, name), redirected);
  // Its name sorts first, since another such file may import one of these packages.
  writeFileSync(join(to, packages, "!borrowed.pth"), `${join(from, packages)}\n`);
  writeFileSync(`${to}/pyvenv.cfg`, `${readFileSync(`${from}/pyvenv.cfg`, "utf8").trimEnd()}\n${lineFor(from)}`);
}
