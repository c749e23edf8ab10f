import { BlockList, isIP } from "node:net";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { usageFailure } from "../../core/base/failure.ts";
import { readText, writeAtomically } from "../../core/base/files.ts";
import { bearsToken, cannotListen, isFromOtherPage, newToken } from "../../core/base/http.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState } from "../../core/project/state.ts";
import type { ComponentName } from "../registry/components.ts";
import { logAccess } from "./access-log.ts";
import { RunningCalls } from "./running-calls.ts";
import { serverFor, toolsOf } from "./server.ts";
import type { Session } from "./tools.ts";

const BODY_LIMIT = 8 * 1024 * 1024;
const SHORTEST_TOKEN = 16;
/** The last of the first five is what Tailscale and carriers use. */
const PRIVATE = [
  "127.0.0.0/8",
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "::1/128",
  "fc00::/7",
];

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

function requirePrivate(address: string): void {
  const allowed = new BlockList();
  for (const [network = "", bits] of PRIVATE.map((range) => range.split("/")))
    allowed.addSubnet(network, Number(bits), familyOf(network));
  if (!isIP(address) || !allowed.check(address, familyOf(address)))
    throw usageFailure(
      "--bind-ip must be one loopback or private address of this machine. Rutter never listens on a public one, or on all.",
    );
}

/** Made once, and kept where only this user can read it. */
function tokenOf(project: Project): { token: string; source: string } {
  const given = process.env.RUTTER_MCP_TOKEN;
  if (given !== undefined && given.length < SHORTEST_TOKEN)
    throw usageFailure(`RUTTER_MCP_TOKEN must have at least ${SHORTEST_TOKEN} characters.`);
  if (given) return { token: given, source: "RUTTER_MCP_TOKEN" };
  const path = `${project.stateDir}/mcp-token`;
  ensureState(project);
  if ((readText(path)?.trim().length ?? 0) < SHORTEST_TOKEN) writeAtomically(path, `${newToken()}\n`, 0o600);
  return { token: readText(path)?.trim() as string, source: path };
}

export async function serveHttp(
  components: ComponentName[],
  session: Session,
  hostname: string,
  port: number,
): Promise<string> {
  requirePrivate(hostname);
  const { token, source } = tokenOf(session.project());
  const tools = await toolsOf(components);
  const running = new RunningCalls();

  async function answer(request: Request, caller: string): Promise<Response> {
    const own = { ...session, actor: `http:${caller.replaceAll(":", "_")}` };
    if (isFromOtherPage(request)) return new Response("Requests from web pages are refused.\n", { status: 403 });
    if (!bearsToken(request, token)) {
      logAccess(own, { tool: "-", tier: "-", outcome: "no token", ms: 0 });
      return new Response("Send the token as `Authorization: Bearer TOKEN`.\n", {
        status: 401,
        headers: { "www-authenticate": "Bearer" },
      });
    }
    if (new URL(request.url).pathname !== "/mcp") return new Response("The server is at /mcp.\n", { status: 404 });
    if (request.method !== "POST") return new Response(null, { status: 405, headers: { allow: "POST" } });
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: true,
      maxRequestBodySize: BODY_LIMIT,
    });
    const stop = new AbortController();
    await serverFor(tools, own, [stop.signal, request.signal]).connect(transport);
    // Nothing is kept under it. It only tells apart clients at one address, whose calls have the same ids.
    const client = request.headers.get("mcp-session-id");
    using _ = running.watch(transport, `${caller} ${client}`, stop);
    const response = await transport.handleRequest(request).finally(() => transport.close());
    response.headers.set("mcp-session-id", client ?? crypto.randomUUID());
    return response;
  }

  try {
    const { url } = Bun.serve({
      hostname,
      port,
      development: false,
      idleTimeout: 0,
      maxRequestBodySize: BODY_LIMIT,
      fetch: (request, server) => answer(request, server.requestIP(request)?.address ?? "unknown"),
    });
    return `Serving ${url}mcp. The bearer token is in ${source}.`;
  } catch (error) {
    throw cannotListen(hostname, port, error, "--port or --bind-ip");
  }
}
