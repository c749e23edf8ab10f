// Installed packages are copied, since through a link to them a program would find the lender's own code.

import {
  constants,
  copyFileSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { isWithin } from "../../shell/paths.ts";
import type { Redirect } from "./redirect.ts";

const SCRIPT_LIMIT = 64 * 1024;
const CACHES = /^\.(?:cache|vite.*|tmp)$/;
/** Managers and generators rewrite what is in dot folders in place, apart from the packages in their stores. */
const REWRITTEN = /^\.(?!(?:pnpm|bun|deno|store)\/[^/]+\/)|\/node_modules\/\./;

const clone = (from: string, to: string): void => copyFileSync(from, to, constants.COPYFILE_FICLONE_FORCE);

/** A script or record may name the folder that it was installed in. */
export function copyRedirected(from: string, to: string, redirect: (text: string) => string): void {
  const { size, mode } = statSync(from);
  const bytes = size < SCRIPT_LIMIT ? readFileSync(from) : undefined;
  const text = bytes && !bytes.includes(0) ? bytes.toString() : "";
  if (redirect(text) === text) copyFileSync(from, to, constants.COPYFILE_FICLONE);
  else writeFileSync(to, redirect(text), { mode });
}

/** Clones where the file system can, else links hard, else copies. A way that has failed is not tried again. */
function cheapestCopier(): (from: string, to: string) => void {
  const ways = [clone, linkSync];
  return (from, to) => {
    for (; ways[0]; ways.shift())
      try {
        return ways[0](from, to);
      } catch {
        rmSync(to, { force: true });
      }
    copyFileSync(from, to);
  };
}

/** `folder` is from both roots. It appears whole or not at all. */
export function lendPackages(lender: string, folder: string, redirect: Redirect): void {
  const [from, to] = [`${lender}/${folder}`, `${redirect.own}/${folder}`];
  const partial = `${to}.partial`;
  const share = folder.endsWith("node_modules") ? cheapestCopier() : copyFileSync;
  function targetOf(link: string): string {
    const target = readlinkSync(link);
    const whole = resolve(dirname(link), target);
    return target.startsWith("/") || !isWithin(whole, lender) ? redirect.path(whole) : target;
  }
  function copyFolder(inner: string): void {
    mkdirSync(`${partial}/${inner}`);
    for (const entry of readdirSync(`${from}/${inner}`, { withFileTypes: true })) {
      const path = inner + entry.name;
      const [source, copy] = [`${from}/${path}`, `${partial}/${path}`];
      if (entry.isSymbolicLink()) symlinkSync(targetOf(source), copy);
      else if (entry.isDirectory() && !CACHES.test(path)) copyFolder(`${path}/`);
      else if (entry.isFile() && REWRITTEN.test(path)) copyRedirected(source, copy, (text) => redirect.text(text));
      else if (entry.isFile()) share(source, copy);
    }
  }
  const dropPartial = (): void => rmSync(partial, { recursive: true, force: true });
  dropPartial();
  try {
    copyFolder("");
    renameSync(partial, to);
  } finally {
    dropPartial();
  }
}
