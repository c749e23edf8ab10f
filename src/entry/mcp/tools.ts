import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { JsonSchema } from "@valibot/to-json-schema";
import { requireWanted } from "../../core/base/environment.ts";
import { usageFailure } from "../../core/base/failure.ts";
import { callerOf } from "../../core/call/callers.ts";
import { type Context, Resources } from "../../core/operation/context.ts";
import { inputSchemaOf } from "../../core/operation/fields.ts";
import { type Operation, parseInput, perform, textOf } from "../../core/operation/operation.ts";
import { type Project, worktreeAt } from "../../core/project/project.ts";
import { explain } from "../../core/store/explain.ts";
import { lossWarnings } from "../../core/store/losses.ts";
import type { Harness } from "../../harness/harness.ts";
import { callIdFor, textIn } from "../../harness/payload.ts";
import { inventory, transcriptsOf } from "../registry/components.ts";
import { requireSoundConfig } from "../registry/settings.ts";
import { linkTo } from "../service/client.ts";

/** Harnesses cut a result, or move it to a file, from 40,000 characters on. */
const RESULT_LIMIT = 30_000;

export interface Session {
  harness: Harness;
  /** Who calls, when no hook has said otherwise. */
  actor: string;
  project(): Project;
  allows: { write: boolean; execute: boolean; reach?: boolean };
  /** For an agent that has the command line too. */
  listsEverydayTools?: boolean;
}

/** Every word costs an agent tokens in every session. A limit that it will hardly meet is told when it does. */
function spare(schema: JsonSchema): JsonSchema {
  const { pattern: _pattern, maxLength: _maxLength, minItems: _minItems, maxItems: _maxItems, ...rest } = schema;
  const isRemote = (rest.maximum ?? Number.POSITIVE_INFINITY) > 1000;
  const isPlain = rest.default === false || rest.default === 0 || Array.isArray(rest.default);
  return {
    ...rest,
    ...(rest.items && { items: spare(rest.items as JsonSchema) }),
    ...(isRemote && { minimum: undefined, maximum: undefined }),
    ...(isPlain && { default: undefined }),
  };
}

export function describeTool(operation: Operation): Tool {
  const schema = inputSchemaOf(operation);
  const { tier, paged, cli } = operation;
  const offered = Object.entries(schema.properties).filter(([field]) => !cli?.only?.includes(field));
  const properties = Object.fromEntries(offered.map(([field, its]) => [field, spare(its)]));
  return {
    name: operation.name,
    description: operation.summary,
    inputSchema: { ...schema, properties: { ...properties, ...(paged && { skip: { type: "integer" } }) } },
    annotations: tier === "read" ? { readOnlyHint: true } : { destructiveHint: tier === "destroy" },
  };
}

function capped(text: string, skip: number, { paged }: Operation): string {
  let end = skip + RESULT_LIMIT;
  if (text.length <= end) return text.slice(skip);
  if (!text.slice(skip, end).isWellFormed()) end--;
  const howToGoOn = paged ? `Repeat the call with skip=${end}` : "Ask for less, or fetch by id,";
  return `${text.slice(skip, end)}\n[Cut here. ${howToGoOn} for the other ${text.length - end} characters.]`;
}

export async function callTool(
  operation: Operation,
  args: Record<string, unknown>,
  meta: Record<string, unknown>,
  session: Session,
): Promise<CallToolResult> {
  let project: Project | undefined;
  const told = (answer: string): CallToolResult["content"] =>
    [answer, ...(project ? lossWarnings(project) : []).map((warning) => `Tell the user: ${warning}`)].map((text) => ({
      type: "text",
      text,
    }));
  try {
    // Models send null for a field that they mean to leave out.
    const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
    const { skip = 0, ...unpaged } = given;
    if (!Number.isInteger(skip) || Number(skip) < 0) throw usageFailure("skip must be a whole number.");
    const withheld = operation.cli?.only?.find((field) => field in given);
    if (withheld) throw usageFailure(`${withheld} is only for the command line.`);
    const input = parseInput(operation, operation.paged ? unpaged : given);

    project = session.project();
    await requireSoundConfig(project);
    using resources = new Resources(project);
    const callId = textIn(meta[session.harness.callIdKey ?? ""]) || callIdFor(operation.name, args);
    const caller = callerOf({ project, resources }, callId);
    // The agent may have moved into a worktree since the server started.
    project = worktreeAt(project, caller?.cwd ?? project.root);
    const context: Context = {
      project,
      resources,
      actor: caller?.actor ?? session.actor,
      agent: caller?.agent,
      model: caller?.model,
      inventory,
      transcripts: transcriptsOf(project),
      surface: "mcp",
      mayExecute: session.allows.execute,
      shownUpTo: Number(skip) + RESULT_LIMIT,
      service: linkTo(project),
    };
    requireWanted();
    const text = textOf(operation, await perform(operation, input, context), context);
    return { content: told(capped(text, Number(skip), operation)) };
  } catch (error) {
    const { code, message } = explain(error, project?.stateDir);
    return { isError: true, content: told(`${code}: ${message}`) };
  }
}
