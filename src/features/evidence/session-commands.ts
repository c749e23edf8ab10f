import { resolve } from "node:path";
import * as v from "valibot";
import { writeAtomically } from "../../core/base/files.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { ageOf, columns, counted } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { oneLine, redacted } from "../../core/operation/schemas.ts";
import { noteWritten } from "./checks/workspace.ts";
import { findSession, receiptOf, receiptOutline, sessionIds } from "./receipts.ts";
import { asHtml, asMarkdown, asText } from "./report/formats.ts";
import { endSession, startSession } from "./sessions.ts";

const Label = v.optional(v.pipe(v.string(), v.regex(/^\w[\w.:@/ [\]-]{0,99}$/, "must be a short name")));

const start = defineOperation({
  name: "session_start",
  summary: "Open a session for your runs in this worktree. An agent's hooks do this by themselves.",
  tier: "shell",
  input: v.strictObject({ task_label: v.optional(redacted(oneLine(300))), agent: Label, model: Label }),
  cli: {
    positionals: ["task_label"],
    help: { task_label: "What it is for", agent: "Who does the work", model: "On which model" },
  },
  ignoresConfig: true,
  run: startSession,
  render: ({ id }) => `Started ${id}.`,
});

const end = defineOperation({
  name: "session_end",
  summary: "Close the open session, and print its receipt.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: (_, context) => receiptOf(endSession(context), context),
  render: (receipt) => asText(receiptOutline(receipt)),
});

const list = defineOperation({
  name: "session_list",
  summary: "List the sessions, the latest first.",
  tier: "shell",
  input: v.strictObject({ limit: v.optional(wholeNumber(1, 1000), 20) }),
  cli: { help: { limit: "How many" } },
  ignoresConfig: true,
  run: ({ limit }, context) => ({
    sessions: sessionIds(context, limit)
      .map((id) => receiptOf(id, context, false))
      .map(({ runs, ...rest }) => ({ ...rest, runs: runs.length })),
  }),
  render: ({ sessions }) =>
    columns(
      sessions.map(({ session, started_at, outcome, runs, label }) => [
        session,
        ageOf(started_at),
        outcome,
        counted(runs, "run"),
        label ?? "",
      ]),
    ).join("\n") || "No session is recorded.",
});

const FORMATS = { text: asText, markdown: asMarkdown, html: asHtml };

const receipt = defineOperation({
  name: "receipt",
  summary: "Show what a session ran, claimed and was denied.",
  tier: "shell",
  input: v.strictObject({
    session: v.optional(v.string()),
    format: v.optional(v.picklist(["text", "markdown", "html"]), "text"),
    output: v.optional(v.string()),
  }),
  cli: {
    positionals: ["session"],
    help: {
      session: "Its id, or part of that; by default, the latest",
      format: "How to print it",
      output: "A file to write it to",
    },
  },
  ignoresConfig: true,
  run({ session, format, output }, context) {
    const result = receiptOf(findSession(context, session), context);
    if (output) {
      writeAtomically(resolve(output), FORMATS[format](receiptOutline(result)));
      noteWritten(context.project, resolve(output));
    }
    return { ...result, format, written: output };
  },
  render: (result) =>
    result.written ? `Wrote ${result.written}.` : FORMATS[result.format](receiptOutline(result)).trimEnd(),
});

export const SESSION_COMMANDS = [start, end, list, receipt];
