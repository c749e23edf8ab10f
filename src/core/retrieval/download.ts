import { join } from "node:path";
import { sha256 } from "../base/digest.ts";
import type { Failure } from "../base/failure.ts";
import { readOwn, writeAtomically } from "../base/files.ts";
import { shortHash } from "../base/short-hash.ts";
import { userCacheDir } from "../base/user-dirs.ts";
import { refusalBy, troubleReaching, unavailable } from "./download-trouble.ts";
import type { ModelFile, ModelProfile } from "./profiles.ts";

const STALL_LIMIT_MS = 20_000;
const REDIRECT_LIMIT = 10;
const RETRY_LIMIT = 3;
/** A longer wait is not sat out, and is kept for whichever process tries next. */
const WAIT_LIMIT_MS = 30_000;
const LONGEST_BAN_MS = 24 * 3600 * 1000;

type Answer = { bytes: Uint8Array } | { from: URL; status: number; waitMs: number | undefined };

/** It is given in seconds or as a date. */
function retryAfter({ headers }: Response): number | undefined {
  const given = headers.get("retry-after") ?? "";
  const ms = /^\d+$/.test(given) ? 1000 * Number(given) : Date.parse(given) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(0, ms), LONGEST_BAN_MS);
}

/** Redirects are followed here, so that the token goes to the hub alone. */
async function receive(
  start: URL,
  token: string,
  file: ModelFile,
  onBytes: (received: number) => void,
): Promise<Answer> {
  // A company's proxy signs with an authority that only the system knows.
  const { getCACertificates } = await import("node:tls");
  const tls = { ca: [...getCACertificates("default"), ...getCACertificates("system")] };
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new DOMException("", "TimeoutError")), STALL_LIMIT_MS);
  let url = start;
  try {
    for (let redirects = 0; redirects <= REDIRECT_LIMIT; redirects++) {
      const headers = token && url.origin === start.origin ? { authorization: `Bearer ${token}` } : undefined;
      const response = await fetch(url, { headers, tls, signal: stalled.signal, redirect: "manual" });
      if (response.ok) {
        const chunks: Uint8Array[] = [];
        let received = 0;
        for await (const chunk of response.body ?? []) {
          timer.refresh();
          chunks.push(chunk);
          received += chunk.length;
          if (received > file.bytes) break;
          onBytes(received);
        }
        return { bytes: Buffer.concat(chunks) };
      }
      await response.body?.cancel();
      const next = response.status < 400 && URL.parse(response.headers.get("location") ?? "//", url.href);
      if (!next || !isWeb(next)) return { from: url, status: response.status, waitMs: retryAfter(response) };
      url = next;
    }
  } catch (error) {
    throw unavailable(troubleReaching(url, error));
  } finally {
    clearTimeout(timer);
  }
  throw unavailable(`${start.host} redirects without end`);
}

const isWeb = ({ protocol }: URL): boolean => protocol === "https:" || protocol === "http:";

function addressOf({ repository, revision }: ModelProfile, { path }: ModelFile): URL {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  const url = URL.parse(`${hub}/${repository}/resolve/${revision}/${path}`);
  if (!url || !isWeb(url)) throw unavailable("HF_ENDPOINT must be an address that starts with https:// or http://");
  return url;
}

const askedToWait = (host: string, until: number): Failure =>
  unavailable(`${host} asked not to be tried again before ${new Date(until).toISOString()} (Retry-After)`);

/** The file's bytes from Hugging Face, only if they are exactly those that the profile names. */
export async function download(
  profile: ModelProfile,
  file: ModelFile,
  onBytes: (received: number) => void,
): Promise<Uint8Array> {
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) throw unavailable("HF_HUB_OFFLINE is set");
  const url = addressOf(profile, file);
  let token = process.env.HF_TOKEN?.trim() ?? "";
  if (/[^!-~]/.test(token)) throw unavailable("HF_TOKEN holds a character that no token has");
  // The hub counts those with a token apart.
  const waitFile = join(userCacheDir(), `retry-after-${shortHash(url.origin, String(token !== ""))}`);
  const notBefore = Number(readOwn(waitFile));
  if (notBefore > Date.now()) throw askedToWait(url.host, notBefore);

  for (let retries = 0, mismatches = 0; ; ) {
    const answer = await receive(url, token, file, onBytes);
    if ("bytes" in answer) {
      const { bytes } = answer;
      if (sha256(bytes) === file.sha256) return bytes;
      const size =
        bytes.length === file.bytes ? "" : `, and is not of its size. ${url.host} may be sending a page in its place`;
      if (++mismatches === 2) throw unavailable(`${file.path} failed its SHA-256 check twice${size}`);
      continue;
    }
    const { from, status, waitMs } = answer;
    if (token && (status === 401 || status === 403)) {
      // A public model needs no token, and one that has expired must not stand in the way.
      token = "";
      continue;
    }
    const refusal = refusalBy(from, status, file.path);
    if (waitMs === undefined || (status !== 429 && status < 500)) throw unavailable(refusal);
    if (waitMs > WAIT_LIMIT_MS || ++retries > RETRY_LIMIT) {
      const until = Date.now() + waitMs;
      writeAtomically(waitFile, String(until));
      throw askedToWait(`${refusal}. It`, until);
    }
    await Bun.sleep(waitMs);
  }
}
