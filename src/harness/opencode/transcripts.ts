// opencode keeps every session in one SQLite database: a row for each message, and one for each part of a message.

import { join, resolve } from "node:path";
import { variables } from "../../core/base/environment.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import type { Step, Transcript } from "../../core/call/transcript.ts";
import { Database } from "../../core/store/sqlite.ts";
import type { TranscriptReader } from "../harness.ts";
import { readPatch } from "../patch.ts";
import { type Fields, isTyped, pathsOf, textIn } from "../payload.ts";
import { LONGEST_RECORD, objectIn, recordIn, transcriptFile } from "../transcript-file.ts";

type Origin = Pick<Step, "id" | "at" | "subagent">;

interface Session {
  id: string;
  parent_id: string | null;
  directory: string;
}

interface Part {
  id: string;
  at: number;
  role: string;
  data: string;
}

const PARTS = `
  SELECT part.id, part.time_created AS at, message.data ->> 'role' AS role, part.data
  FROM part JOIN message ON message.id = message_id
  WHERE part.session_id = ? AND octet_length(part.data) < ${LONGEST_RECORD} AND json_valid(part.data) AND json_valid(message.data)
    AND (part.data ->> 'type' = 'text' OR part.data ->> 'tool' IN ('bash', 'write', 'edit', 'multiedit', 'apply_patch'))
  ORDER BY message.time_created, message.id, part.id`;

const SIZE = `
  SELECT total(octet_length(data)) AS bytes, coalesce(max(time_updated), 0) AS modifiedAt FROM part WHERE session_id = ?`;

/** A database that is missing, damaged or laid out in another way holds nothing. */
function reading<Row>(path: string, work: (db: Database) => Row[]): Row[] {
  try {
    if (!transcriptFile(path)) return [];
    using db = new Database(path, { readonly: true });
    db.run("PRAGMA busy_timeout = 2000");
    return work(db);
  } catch {
    return [];
  }
}

function stepsOfCall({ tool, state, callID }: Fields, part: Origin, cwd: string): Step[] {
  const { status, input, output, metadata } = objectIn(state);
  const { command, workdir, filePath, patchText } = objectIn(input);
  const origin = { ...part, id: textIn(callID) || part.id };
  if (status !== "completed") return [];
  if (tool === "bash") {
    // The output that the model saw has the plugin's own words after it.
    const { exit, output: printed = output } = objectIn(metadata);
    const ending = { output: textIn(printed), exitCode: typeof exit === "number" ? exit : undefined };
    return [{ ...origin, kind: "shell", command: textIn(command), cwd: resolve(cwd, textIn(workdir)), ...ending }];
  }
  return [textIn(filePath), ...pathsOf(readPatch(textIn(patchText)))].filter(Boolean).map((path, at) => ({
    ...origin,
    id: at > 0 ? `${origin.id}:${at}` : origin.id,
    kind: "edit",
    path: resolve(cwd, path),
  }));
}

/** Rows change in place, so a session that has grown is read again from its start. */
function* stepsOf(path: string, { id, parent_id, directory }: Session): Generator<Step> {
  const subagent = parent_id ? id : undefined;
  for (const { role, data, ...row } of reading(path, (db) => db.query<Part, [string]>(PARTS).all(id))) {
    const [part, origin] = [recordIn(data), { ...row, subagent }];
    const text = textIn(part.text);
    if (part.type === "tool") yield* stepsOfCall(part, origin, directory);
    else if (text.trim() && role === "assistant") yield { ...origin, kind: "reply", text };
    else if (text.trim())
      yield { ...origin, kind: "prompt", text, typedByPerson: !subagent && !part.synthetic && isTyped(text) };
  }
}

function transcriptsIn(path: string, isWanted: (session: Session) => unknown): Transcript[] {
  return reading(path, (db) =>
    db
      .query<Session, []>("SELECT id, parent_id, directory FROM session")
      .all()
      .filter(isWanted)
      .map((session) => ({
        harness: "opencode",
        session: session.parent_id ?? session.id,
        cwd: session.directory,
        file: `${path}#${session.id}`,
        ...(db.query(SIZE).get(session.id) as Pick<Transcript, "bytes" | "modifiedAt">),
        steps: () => stepsOf(path, session),
      })),
  );
}

export const transcripts: TranscriptReader = {
  open(file) {
    const at = file.lastIndexOf("#");
    return transcriptsIn(file.slice(0, at), ({ id }) => id === file.slice(at + 1))[0];
  },
  find(checkouts) {
    const { XDG_DATA_HOME, OPENCODE_DB } = variables();
    const path = resolve(XDG_DATA_HOME || join(homeDir(), ".local/share"), "opencode", OPENCODE_DB || "opencode.db");
    return transcriptsIn(path, ({ directory }) => checkouts.rootOf(directory));
  },
};
