import { readStart, realOf } from "./disk.ts";
import type { Surroundings } from "./effects.ts";
import { Options } from "./options.ts";

function aliasIn(file: string, name: string): string | undefined {
  const sections =
    readStart(file)
      ?.toString()
      .split(/^\s*(?=\[)/m) ?? [];
  const lines = sections.filter((section) => /^\[alias\]/i.test(section)).flatMap((section) => section.split("\n"));
  const line = lines.findLast((one) => one.split("=")[0]?.trim() === name);
  return line
    ?.slice(line.indexOf("=") + 1)
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .replaceAll('\\"', '"');
}

/** What a verb stands for, by git's own options before it or else by the usual config files. */
export function aliasOf(verb: string, before: string[], { root, home }: Surroundings): string | undefined {
  const key = `alias.${verb}=`;
  const given = new Options(before, { valued: "-C -c" }).values("-c").findLast((setting) => setting.startsWith(key));
  const files = [`${root}/.git/config`, `${home}/.gitconfig`, `${home}/.config/git/config`];
  return (
    given?.slice(key.length) ??
    files
      .values()
      .map((file) => aliasIn(realOf(file, true), verb))
      .find(Boolean)
  );
}
