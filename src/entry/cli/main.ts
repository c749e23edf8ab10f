import { codeOf, EXIT, Failure, usageFailure } from "../../core/base/failure.ts";
import { version } from "../../core/base/version.ts";
import { printable } from "../../core/base/words.ts";
import { TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import { type Context, Resources } from "../../core/operation/context.ts";
import { isTool, jsonOf, type Operation, perform, textOf } from "../../core/operation/operation.ts";
import { findProject, type Project } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { explain } from "../../core/store/explain.ts";
import { lossWarnings } from "../../core/store/losses.ts";
import { HARNESSES } from "../../harness/index.ts";
import { inventory, transcriptsOf } from "../registry/components.ts";
import { listedIn } from "../registry/listed-tools.ts";
import { linkTo } from "../service/client.ts";
import { readInput, skim } from "./arguments.ts";
import { commandsUnder, looksAtFiles, NOUNS, ROLE_HELP, wordsOf } from "./commands.ts";
import { progressBar } from "./progress.ts";

async function print(text: string): Promise<void> {
  try {
    await Bun.write(Bun.stdout, text);
  } catch (error) {
    // A reader that has seen enough, such as `head`, is no failure.
    if (codeOf(error) !== "EPIPE") throw error;
  }
}

async function printHelp(words: string[], commands: Operation[]): Promise<number> {
  await print(`${await (await import("./help.ts")).helpFor(words, commands)}\n`);
  return EXIT.done;
}

/** For words that name no command. */
function guide(words: string[], commands: Operation[]): Promise<number> {
  const depth =
    [2, 1].find((count) => words.length >= count && Object.hasOwn(NOUNS, words.slice(0, count).join(" "))) ?? 0;
  const unknown = words[depth];
  if (unknown === undefined || (words.length === 1 && Object.hasOwn(ROLE_HELP, unknown)))
    return printHelp(words, commands);
  const choices = commands
    .map(wordsOf)
    .flatMap((own) => (words.slice(0, depth).every((word, at) => word === own[at]) && own[depth]) || []);
  throw usageFailure(`"${unknown.slice(0, 40)}" is not a command. Choose from: ${[...new Set(choices)].join(", ")}.`);
}

function explainFor(operation: Operation, project: Project, error: unknown): Failure {
  const failure = explain(error, project.stateDir);
  if (failure.code !== "read_only" || !isTool(operation)) return failure;
  const way = listedIn(project)(operation.name)
    ? `use the MCP tool ${operation.name}`
    : `ask to run this outside it. With \`[mcp] tools = ["${operation.name}"]\` in the config, an MCP tool does the same`;
  return new Failure(failure.code, `${failure.message} From an agent's sandbox, ${way}.`);
}

type Place = Pick<Context, "project" | "resources">;

function placeAt(folder: string): Place {
  const project = findProject(folder);
  return { project, resources: new Resources(project) };
}

/** Git lists the files while the command's code loads. Any fault here is met again by the command. */
async function lookingAhead(folder: string): Promise<Place> {
  const place = placeAt(folder);
  if (place.project.commonDir) (await import("../../core/operation/worktrees.ts")).worktreeOf(place).lookAhead();
  return place;
}

async function execute(operation: Operation, input: unknown, place: Place, json: boolean): Promise<number> {
  const [{ project }, progress] = [place, progressBar()];
  try {
    using resources = place.resources;
    if (!operation.ignoresConfig) {
      const { refuseBroken, reviewProject } = await import("../registry/settings.ts");
      const { errors, warnings } = await reviewProject({ project, resources });
      refuseBroken(errors);
      for (const warning of warnings) console.warn(`rutter: ${printable(redact(warning))}`);
    }
    const session = HARNESSES.map((harness) => harness.ambientActor()).find(Boolean);
    const context: Context = {
      project,
      resources,
      ...(session
        ? (await import("../../core/call/shell-callers.ts")).shellCaller(project, session, process.argv.slice(2))
        : { actor: TERMINAL_ACTOR }),
      inventory,
      transcripts: transcriptsOf(project),
      surface: "cli",
      wantsJson: json,
      service: linkTo(project),
      onProgress: progress.onProgress,
    };
    const output = await perform(operation, input, context).finally(() => {
      progress.clear();
      // Afterwards, since the command has opened most of the stores, and may have mended them.
      for (const warning of lossWarnings(project)) console.warn(`rutter: ${warning}`);
    });
    await print(
      operation.verbatim?.(output, context) ??
        `${json ? jsonOf(operation, output) : printable(textOf(operation, output, context))}\n`,
    );
    return operation.exitCode?.(output) ?? (operation.fellShort?.(output) ? EXIT.failed : EXIT.done);
  } catch (error) {
    throw explainFor(operation, project, error);
  }
}

const isProject = (project: Project): boolean => Boolean(project.commonDir) || hasState(project);

async function dispatch(args: string[]): Promise<number> {
  if (args.length === 1 && (args[0] === "--version" || args[0] === "-v")) {
    await print(`rutter ${version()}\n`);
    return EXIT.done;
  }
  const globals = skim(args.includes("--") ? args.slice(0, args.indexOf("--")) : args);
  const { words, project: named = "." } = globals;
  if (words[0] === "help") return dispatch([...args.filter((_, at) => at !== args.indexOf("help")), "--help"]);
  if (words.length === 0 && !args.includes("--all")) {
    if (!globals.help && isProject(findProject(named))) return dispatch(["status", ...args]);
    await print(`${(await import("./overview.ts")).OVERVIEW}\n`);
    return EXIT.done;
  }

  const early = looksAtFiles(words) ? await lookingAhead(named).catch(() => undefined) : undefined;
  const commands = await commandsUnder(words[0]);
  // A noun can be a command by itself too.
  const [operation] = commands
    .filter((command) => wordsOf(command).every((word, at) => word === words[at]))
    .sort((a, b) => b.name.length - a.name.length);
  if (!operation) return guide(words, commands);
  const { help, json, project = "." } = skim(args, operation);
  if (help) return printHelp(wordsOf(operation), commands);
  return execute(operation, await readInput(args, operation), (project === named && early) || placeAt(project), json);
}

export async function main(args: string[]): Promise<void> {
  // Should it ever end without an answer.
  process.exitCode = EXIT.unobserved;
  try {
    process.exit(await dispatch(args));
  } catch (error) {
    const { code, message, exitCode } = explain(error);
    if (skim(args).json) await print(`${JSON.stringify({ error: { code, message } })}\n`).catch(() => {});
    console.warn(`rutter: ${printable(message)}`);
    process.exit(exitCode);
  }
}
