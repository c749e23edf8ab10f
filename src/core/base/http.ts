// What Rutter's servers on TCP share.
import { timingSafeEqual } from "node:crypto";
import { sha256 } from "./digest.ts";
import { codeOf, Failure } from "./failure.ts";

export const newToken = (): string => crypto.getRandomValues(new Uint8Array(32)).toHex();

/** Digests are compared, so that the time taken tells neither the token nor its length. */
export function bearsToken({ headers }: Request, token: string): boolean {
  const given = headers.get("authorization")?.replace(/^bearer +/i, "") ?? "";
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
}

/** Only a web page sends an origin. A server with no page of its own names none. */
export function isFromOtherPage({ headers }: Request, ownOrigin?: string): boolean {
  return headers.has("origin") && headers.get("origin") !== ownOrigin;
}

export const cannotListen = (hostname: string, port: number, error: unknown, flags: string): Failure =>
  new Failure(
    "cannot_listen",
    `Cannot listen on ${hostname} port ${port} (${codeOf(error)}). Choose another with ${flags}.`,
  );
