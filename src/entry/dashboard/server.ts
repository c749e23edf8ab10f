import { assets } from "#page";
import { EXIT } from "../../core/base/failure.ts";
import { bearsToken, cannotListen, isFromOtherPage, newToken } from "../../core/base/http.ts";
import type { Context } from "../../core/operation/context.ts";
import { jsonOf } from "../../core/operation/operation.ts";
import { explain } from "../../core/store/explain.ts";
import { allowedOperation } from "./allowlist.ts";
import { call } from "./calls.ts";

const HOSTNAME = "127.0.0.1";
/** Room for the longest memory, however JSON spells it. */
const BODY_LIMIT = 2 * 1024 * 1024;
const CODE_LIFE_MS = 120_000;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

export interface Served {
  port: number;
  /** Its fragment, which a browser sends to nobody, holds the token. */
  url: string;
  /** Holds a code in place of the token, for which the page gets that once, within two minutes. */
  oneTimeUrl(): string;
}

const answer = (body: unknown, status = 200): Response => Response.json(body, { status, headers: HEADERS });
const refusal = (status: number, code: string, message: string): Response =>
  answer({ error: { code, message } }, status);

/** A name that someone else's DNS points here would make their page this server's own. */
const isOwnHost = (host: string, port: number): boolean =>
  [HOSTNAME, "localhost"].some((name) => host === new URL(`http://${name}:${port}`).host);

function listen(ports: number[], fetch: (request: Request, port: number) => Promise<Response>): Bun.Server<undefined> {
  const [port = 0, ...others] = ports;
  try {
    return Bun.serve({
      hostname: HOSTNAME,
      port,
      development: false,
      idleTimeout: 120,
      maxRequestBodySize: BODY_LIMIT,
      fetch: (request, server) => fetch(request, server.port as number),
    });
  } catch (error) {
    if (others.length > 0) return listen(others, fetch);
    throw cannotListen(HOSTNAME, port, error, "--port");
  }
}

/** Listens on the first of the ports that is free. */
export function serve(starter: Context, ports: number[]): Served {
  const token = newToken();
  let oneTime: { code: string; until: number } | undefined;

  async function answerCall(request: Request, name: string): Promise<Response> {
    if (name === "token" && oneTime && Date.now() < oneTime.until && bearsToken(request, oneTime.code)) {
      oneTime = undefined;
      return answer({ token });
    }
    if (!bearsToken(request, token))
      return refusal(401, "no_token", "Open the address that `rutter dashboard` printed.");
    const operation = allowedOperation(name);
    if (!operation) return refusal(404, "not_allowed", "The dashboard has no such operation.");
    try {
      return answer(JSON.parse(jsonOf(operation, await call(operation, await request.text(), starter))));
    } catch (error) {
      const { code, message, exitCode } = explain(error, starter.project.stateDir);
      return refusal(code === "unexpected" ? 500 : exitCode === EXIT.usage ? 400 : 422, code, message);
    }
  }

  const server = listen(ports, async (request, port) => {
    const host = request.headers.get("host") ?? "";
    if (!isOwnHost(host, port)) return refusal(403, "bad_host", `Use http://${HOSTNAME}:${port}.`);
    if (isFromOtherPage(request, `http://${host}`)) return refusal(403, "bad_origin", "Other pages are refused.");
    const { pathname } = new URL(request.url);
    const isCall = pathname.startsWith("/api/");
    if (request.method !== (isCall ? "POST" : "GET"))
      return refusal(405, "bad_method", "Pages take GET, and calls POST.");
    if (isCall) return answerCall(request, pathname.slice("/api/".length));
    const asset = assets[pathname];
    if (!asset) return refusal(404, "not_found", "There is no such page.");
    return new Response(Bun.file(asset.embeddedAt), { headers: { ...HEADERS, "content-type": asset.type } });
  });

  return {
    port: server.port as number,
    url: `${server.url}#token=${token}`,
    oneTimeUrl() {
      oneTime = { code: newToken(), until: Date.now() + CODE_LIFE_MS };
      return `${server.url}#code=${oneTime.code}`;
    },
  };
}
