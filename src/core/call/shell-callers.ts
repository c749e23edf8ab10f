import { rmSync } from "node:fs";
import { namesIn, readOwn, writeAtomically } from "../base/files.ts";
import { shortHash } from "../base/short-hash.ts";
import { startOf } from "../base/words.ts";
import { sessionOf } from "../operation/actors.ts";
import type { Context } from "../operation/context.ts";
import { bestEffort } from "../project/log.ts";
import type { Project } from "../project/project.ts";
import { hasState } from "../project/state.ts";
import { redact, redactedJson } from "../secrets/redaction.ts";

interface ShellNote extends Pick<Context, "actor" | "agent" | "model"> {
  command: string;
  cwd: string;
}

const NOTE_KEPT_MS = 60 * 60 * 1000;

const shortCommand = (command: string): string => startOf(redact(startOf(command, 21_000)), 20_000);

const notesDir = ({ stateDir }: Project, actor: string): string => `${stateDir}/callers/${actor.split(":")[0]}`;

/** A shell knows only its session, or only its harness, so the hook before a command that runs Rutter notes the rest. */
export function noteShellCall(
  { project, actor, agent, model }: Context,
  callId: string,
  call?: { command: string; cwd: string },
): void {
  const path = `${notesDir(project, actor)}/${shortHash(actor, callId)}`;
  if (call && hasState(project))
    writeAtomically(
      path,
      redactedJson({ actor, agent, model, cwd: call.cwd, command: shortCommand(call.command) }),
      0o600,
      false,
    );
  else rmSync(path, { force: true });
}

/** Who, of a session and its subagents, is running Rutter with these arguments. */
export function shellCaller(
  project: Project,
  session: string,
  args: string[],
): Pick<Context, "actor" | "agent" | "model" | "isUnsure"> {
  const folder = notesDir(project, session);
  const notes = bestEffort(project, "shell caller", () =>
    namesIn(folder)
      .filter(
        (name) => Date.now() - Bun.file(`${folder}/${name}`).lastModified < NOTE_KEPT_MS && !name.endsWith(".tmp"),
      )
      .map((name): ShellNote => JSON.parse(readOwn(`${folder}/${name}`) ?? "null"))
      .filter((note) => note && (!session.includes(":") || sessionOf(note.actor) === session)),
  );
  const words = args.filter((arg) => /^[\w./-]+$/.test(arg));
  const fitOf = ({ command, cwd }: ShellNote): number =>
    command.includes(words[0] ?? "")
      ? 1 +
        2 * words.filter((word) => command.includes(word)).length +
        Number(cwd === process.cwd() || command.includes(process.cwd()))
      : 0;
  const best = Math.max(1, ...(notes ?? []).map(fitOf));
  const [note, ...rivals] = (notes ?? []).filter((one) => fitOf(one) === best);
  if (!note || rivals.some(({ actor }) => actor !== note.actor))
    return { actor: session, isUnsure: note !== undefined };
  return { actor: note.actor, agent: note.agent, model: note.model };
}
