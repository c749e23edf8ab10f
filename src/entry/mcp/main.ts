import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { flagValue } from "../../core/base/role-flags.ts";
import { endStartUp } from "../../core/base/start-up.ts";
import { findProject } from "../../core/project/project.ts";
import { DEFAULT_HARNESS, harnessNamed } from "../../harness/index.ts";
import { type ComponentName, componentsIn } from "../registry/components.ts";
import { serverFor, toolsOf } from "./server.ts";
import type { Session } from "./tools.ts";
import { wholeMessages } from "./wire.ts";

export async function serveStdio(components: ComponentName[], session: Session, mode?: string): Promise<void> {
  const server = serverFor(await toolsOf(components, mode), session);
  await server.connect(new StdioServerTransport(wholeMessages(process.stdin, process.stdout)));
  // The client has gone, and closing cancels its calls.
  process.stdout.on("error", () => void server.close());
  endStartUp();
}

/** The server that an install wires. Its harness asks the person about what is not approved in advance. */
export async function main(args: string[]): Promise<void> {
  const harness = harnessNamed(flagValue(args, "harness")) ?? DEFAULT_HARNESS;
  const session: Session = {
    harness,
    actor: harness.ambientActor() ?? `mcp:${crypto.randomUUID()}`,
    // Looked up at each call: the server outlives `git init`, and a store that is moved or restored.
    project: () => findProject(flagValue(args, "project") ?? harness.launchDir?.() ?? "."),
    allows: { write: true, reach: true, execute: args.includes("--allow-execute") },
    listsEverydayTools: true,
  };
  await serveStdio(componentsIn(flagValue(args, "components") ?? "memory"), session, flagValue(args, "mode"));
}
