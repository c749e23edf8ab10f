// Writes rules for a person to read over: the first ones, and one drawn from a lesson.

import { tomlTable } from "../../core/project/config-writing.ts";
import { nameOf } from "../../core/shell/paths.ts";
import { wordsOfCommand } from "../../core/shell/syntax.ts";
import { isAnyOf } from "../../core/shell/uses.ts";
import type { Lesson } from "../memory/index.ts";
import { literally } from "./matching.ts";

export const SCHEMA_FILE = "config.schema.json";

export const STARTER_RULES = `# This project's rules. \`rutter rules status\` lists them, and \`rutter rules test\` tries their examples.
# \`rutter rules packs\` lists more packs to bind, as these two are bound.
[packs.rules]
[packs.secrets]

[guardrails.no-conflict-markers]
check = "text-ban"
pattern = '^(<{7}|>{7}) '
message = "Resolve the merge conflict first."
pass = "a << b"
block = "<<<<<<< HEAD"

# [breadcrumbs.migrations]
# at = "touch"
# on = "db/migrations/"
# text = "A migration that has been released is never edited. Add a new one."
`;

const WARNING =
  /\b(?:never|don['’]?t|do not|avoid|must not|mustn['’]t|instead of|rather than|not)\s+(?:(?:ever|run|running|use|using|call|calling)\s+)*`([^`\n]{2,120})`/gi;
const OFF_LIMITS =
  /\b(?:never|don['’]?t|do not|must not)\s+(?:(?:hand|manually|directly)[- ])?(?:edit|modify|change|touch)\b/i;

export function draftFrom({ id, gist, content, files, commands, observed }: Lesson): string {
  const name =
    gist
      .toLowerCase()
      .match(/[a-z\d]{3,}/g)
      ?.slice(0, 4)
      .join("-")
      .slice(0, 50) ?? `lesson-${id}`;
  // An observed lesson's content quotes a program's output, from which no rule is drawn.
  const text = observed ? gist : `${gist}\n${content}`;
  const warned = observed ? [] : [...new Set([...text.matchAll(WARNING)].map(([, snippet]) => snippet as string))];
  const banned = observed?.fails
    ? [observed.fails]
    : warned.filter((snippet) => /^[\w./-]+ [\w./:=@ -]+$/.test(snippet));
  const code = warned.filter((snippet) => !banned.includes(snippet) && !files.includes(snippet));
  const on =
    files.length > 0 ? files.map((file) => (file.includes("/") || file.includes("*") ? file : `/${file}`)) : undefined;
  const others = [...text.matchAll(/`([^`\n]+)`/g)]
    .map(([, snippet]) => snippet as string)
    .filter((snippet) => !warned.some((one) => snippet.includes(one)));
  const isAllowed = (snippet: string): boolean => {
    const [program = "", ...args] = wordsOfCommand(snippet) ?? [];
    return args.length > 0 && !isAnyOf({ program: nameOf(program), args }, banned);
  };
  const message = gist;

  const tables = [
    banned.length > 0 &&
      tomlTable(`guardrails.${name}`, {
        check: "ban-commands",
        commands: banned,
        message,
        pass: others.find(isAllowed) ?? "git status",
        block: banned,
      }),
    code.length > 0 &&
      tomlTable(`guardrails.${name}-text`, {
        check: "text-ban",
        on,
        level: "warn",
        pattern: code.map(literally),
        message,
        pass: others[0] ?? "",
        block: code,
      }),
    on &&
      OFF_LIMITS.test(text) &&
      tomlTable(`guardrails.${name}-files`, {
        check: "protected-path",
        on,
        message,
        pass: "some-other-file",
        block: `${files[0]}`.replace(/\*+/g, "example"),
      }),
  ].filter((one) => typeof one === "string");
  if (tables.length === 0) {
    const at = [...(on ? ["touch"] : []), ...(commands.length > 0 ? ["command"] : [])];
    tables.push(
      tomlTable(`breadcrumbs.${name}`, {
        at: at.length > 0 ? at : "session",
        on,
        commands: commands.length > 0 ? commands : undefined,
        text: text.slice(0, 1200).toWellFormed(),
      }),
    );
  }
  return `# Drafted from memory ${id}.\n${tables.join("\n")}`;
}
