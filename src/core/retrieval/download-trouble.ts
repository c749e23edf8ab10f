// Why a download failed, in words that say what to do. No address is quoted, since one can hold a signature or a password.
import { codeOf, Failure } from "../base/failure.ts";

const PROXY_VARIABLES = { "https:": ["https_proxy", "HTTPS_PROXY"], "http:": ["http_proxy", "HTTP_PROXY"] };

export function unavailable(reason: string): Failure {
  return new Failure(
    "model_unavailable",
    `The model could not be fetched: ${reason}. Run \`rutter init\` to try again, or name a folder that holds it ` +
      "with `model_dir` under [embedding] in the config.",
  );
}

/** The variable that names the proxy for an address, if it goes through one. */
function proxyFor({ protocol, hostname }: URL): string | undefined {
  const direct = (process.env.no_proxy || process.env.NO_PROXY || "").split(/[\s,]+/);
  if (direct.some((one) => one === "*" || `.${hostname}`.endsWith(`.${one.replace(/^\.|:\d+$/g, "")}`)))
    return undefined;
  return PROXY_VARIABLES[protocol === "http:" ? "http:" : "https:"].find((name) => process.env[name]);
}

export function refusalBy(url: URL, status: number, path: string): string {
  const answered = `${url.host} answered ${status}`;
  if (status === 407) return `the proxy in ${proxyFor(url) ?? "between"} wants a login (407)`;
  if (status === 401 || status === 403)
    return `${answered}, and ${process.env.HF_TOKEN ? "HF_TOKEN does not give access" : "may want a token in HF_TOKEN"}`;
  if (status === 404) return `${answered}: it has no ${path} at the pinned revision. Check HF_ENDPOINT`;
  if (status === 429) return `${answered}, too many requests${process.env.HF_TOKEN ? "" : " without HF_TOKEN"}`;
  return status >= 500 ? `${answered}, a fault on its side` : answered;
}

export function troubleReaching(url: URL, error: unknown): string {
  const [code, proxy] = [codeOf(error), proxyFor(url)];
  const peer = proxy ? `the proxy in ${proxy}` : url.host;
  if (code === "ERR_PROXY_TUNNEL") {
    const status = /: (\d{3})\b/.exec(String(error))?.[1] ?? code;
    return `${peer} ${status === "407" ? "wants a login" : `refused to connect to ${url.host}`} (${status})`;
  }
  if (/^(?:ENOTFOUND|EAI_|ESERVFAIL|DNS)/.test(code))
    return `DNS has no address for ${peer} (${code}). Check that you are online`;
  if (/CERT|SIGNATURE|ISSUER/.test(code))
    return `the TLS certificate of ${url.host} was not accepted (${code}). Add your network's authority to the system's, or name it in NODE_EXTRA_CA_CERTS`;
  if (/^EPROTO$|TLS|SSL/.test(code)) return `the TLS handshake with ${url.host} failed (${code})`;
  if (code === "TimeoutError") return `the connection to ${peer} stalled`;
  return `the connection to ${peer} ${code === "ECONNRESET" ? "broke off" : "failed"} (${code})`;
}
