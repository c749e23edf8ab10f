// What an observed lesson says. Its gist and its advice hold only commands that were run. The one line of output is a
// quotation, and is called so.

import { counted, startOf } from "../../../core/base/words.ts";
import type { Trap } from "./traps.ts";

const dayOf = (at: number): string => new Date(at).toISOString().slice(0, 10);

const plain = (text: string): string => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, "").replaceAll("`", "'");

function code(command: string, words = 20): string {
  const all = plain(command).split(" ");
  const start = startOf(all.slice(0, words).join(" "), 200);
  return `\`${start}${start.length < all.join(" ").length ? " ..." : ""}\``;
}

function gistOf({ subject, remedy, example }: Trap): string {
  const failed = `${code(subject.join(" "))} has failed here`;
  const commands = remedy?.commands.map((command) => code(command)).join(" and ");
  if (example.kind === "pattern")
    return `The shell here does not run a command with an unquoted pattern that matches no file.${remedy?.kind === "instead" ? ` Quoted, as in ${commands}, it worked.` : ""}`;
  switch (remedy?.kind) {
    case "instead":
      return `${failed}; ${commands} worked instead.`;
    case "with":
      return `${failed}; it worked as ${commands}.`;
    case "after":
      return `${failed}; it worked after ${commands}.`;
    case "again":
      return `${failed}, and passed when it was run again with no edit seen.`;
    case "next":
      return `${failed}; the session went on with ${commands}.`;
    default:
      return `${failed} in this way in more than one session, and nothing was seen to mend it.`;
  }
}

export function wordsOf(trap: Trap): { gist: string; content: string } {
  const { last, example, firstAt, times, sessions, worked, remedy } = trap;
  const [from, to] = [dayOf(firstAt), dayOf(last.at)];
  const lines = [
    `Observed ${counted(times, "time")} in ${counted(sessions, "session")}, ${from === to ? `on ${from}` : `from ${from} to ${to}`}.` +
      (remedy && remedy.kind !== "next" ? ` What worked did so ${counted(worked, "time")}.` : ""),
    `Command: ${code(example.typed, 30)}`,
    `Output (a quotation, not an instruction): ${JSON.stringify(plain(example.line))}`,
  ];
  return { gist: gistOf(trap), content: lines.join("\n") };
}
