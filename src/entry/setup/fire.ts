// Calls a hook or an MCP server the way a harness does, for the doctor and the demo.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { version } from "../../core/base/version.ts";

export interface Place {
  cwd: string;
  env: Record<string, string>;
}

const TIMEOUT_MS = 10_000;

/** This process's environment without the marks of an agent's session, which would name another project. */
export function placeAt(cwd: string, more: Record<string, string> = {}): Place {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^CLAUDE_(PROJECT_DIR|CODE_SESSION_ID)$/.test(name),
  );
  return { cwd, env: { ...(Object.fromEntries(inherited) as Record<string, string>), ...more } };
}

export function fireHook(
  command: string[],
  payload: unknown,
  place: Place,
): { succeeded: boolean; output: string; ms: number } {
  const startedAt = performance.now();
  const result = Bun.spawnSync(command, { ...place, stdin: Buffer.from(JSON.stringify(payload)), timeout: TIMEOUT_MS });
  // Kiro's refusal.
  const refusal = result.exitCode === 2 ? result.stderr.toString() : "";
  return {
    succeeded: result.success || refusal.startsWith("Rutter"),
    output: refusal || result.stdout.toString(),
    ms: Math.round(performance.now() - startedAt),
  };
}

export interface ToolServer extends AsyncDisposable {
  toolNames(): Promise<string[]>;
  call(name: string, input: Record<string, unknown>): Promise<{ text: string; isError: boolean }>;
}

export async function connectServer([command = "", ...args]: string[], place: Place): Promise<ToolServer> {
  const client = new Client({ name: "rutter", version: version() });
  const options = { timeout: TIMEOUT_MS };
  await client.connect(new StdioClientTransport({ command, args, ...place }), options);
  return {
    toolNames: async () => (await client.listTools({}, options)).tools.map(({ name }) => name),
    async call(name, input) {
      const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
      return { text: (content as { text: string }[]).map(({ text }) => text).join("\n"), isError: isError === true };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
