import type { Transcript } from "../call/transcript.ts";
import type { Project } from "../project/project.ts";
import type { Embedder } from "../retrieval/embedder.ts";
import type { OnProgress } from "../retrieval/model-files.ts";
import type { Inventory } from "../store/inventory.ts";

export type Surface = "cli" | "mcp" | "hook" | "service" | "indexer";

/** Runs an operation in the service, starting one if need be. Undefined when none answered in time. */
export type ServiceLink = (
  operation: string,
  input: unknown,
  actor: string,
  /** Another project than the caller's. */
  at?: Project,
) => Promise<{ result: unknown } | undefined>;

interface Closable {
  close(): void;
}

/** Open databases: a command closes them when it ends, and the service keeps them between requests. */
export class Resources {
  private readonly open = new Map<unknown, Closable>();

  constructor(
    private readonly project: Project,
    readonly isKept = false,
  ) {}

  use<T extends Closable>(opener: (project: Project) => T): T {
    if (!this.open.has(opener)) this.open.set(opener, opener(this.project));
    return this.open.get(opener) as T;
  }

  release(opener: (project: Project) => Closable): void {
    this.open.get(opener)?.close();
    this.open.delete(opener);
  }

  [Symbol.dispose](): void {
    for (const resource of this.open.values()) resource.close();
    this.open.clear();
  }
}

/** All that a feature may know about who calls it and where. */
export interface Context {
  project: Project;
  actor: string;
  /** The actor's type as a subagent, or `main`, where the harness says. */
  agent?: string;
  /** Several of the session's subagents are running this same command, so `actor` is only their session. */
  isUnsure?: boolean;
  surface: Surface;
  resources: Resources;
  inventory(): Promise<Inventory>;
  /** This project's past sessions with any agent, by their last change, oldest first. Read them only once a person has agreed. */
  transcripts(): Promise<Transcript[]>;
  /** The way to the model. */
  service?: ServiceLink;
  /** Only in the service, once the model is loaded. */
  embedder?: Embedder;

  /** For a tool: how many characters of the rendered result the caller will have seen. */
  shownUpTo?: number;
  /** The doctor is firing this hook, so nothing about it is worth keeping. */
  isTrial?: boolean;
  /** A person is only looking, so no state is begun, and no count, mark or lease moves. */
  isLooking?: boolean;
  /** On the command line: the result will be printed as JSON, so nothing else may go to standard output. */
  wantsJson?: boolean;
  /** Over MCP: whether the project's trusted commands may be run. */
  mayExecute?: boolean;
  /** The model that the actor runs on, where the harness says. */
  model?: string;
  onProgress?: OnProgress;
}

/** How the caller would confirm what cannot be undone. */
export const confirmation = ({ surface }: Context): string => (surface === "cli" ? "--yes" : "confirm=true");

/** How the caller would name an operation: `memory_fetch` for an agent's tool, `rutter memory fetch` in a shell. */
export function spelled(context: Pick<Context, "surface">, operation: string): string {
  return context.surface === "cli" ? `\`rutter ${operation.replaceAll("_", " ")}\`` : operation;
}
