import { CREDENTIAL_LITERALS } from "#literals";
import { type Haystack, type Literals, mayMatch } from "../base/literals.ts";
import type { CredentialKind } from "./kinds.ts";

export interface Credential {
  kind: string;
  start: number;
  end: number;
}

/** "-----BEGIN" in base64. */
export const PEM_START = "LS0tLS1CRUdJTi";

const MASKED = /x{8}|X{8}|\*{3}|\.{3}|…/;

let loaded: CredentialKind[] | undefined;

/** Most short texts hold no literal, and then no pattern is loaded. */
function kinds(): CredentialKind[] {
  loaded ??= (require("./kinds.ts") as typeof import("./kinds.ts")).KINDS;
  return loaded;
}

/** Credentials in the text, the most specific kinds first. */
export function* findCredentials(text: string, lowerText: Haystack = text.toLowerCase()): Generator<Credential> {
  for (let at = 0; at < CREDENTIAL_LITERALS.length; at++) {
    if (!mayMatch(CREDENTIAL_LITERALS[at] as Literals, lowerText)) continue;
    const { kind, pattern, confirm } = kinds()[at] as CredentialKind;
    // A search is far cheaper than the copy of the pattern that matchAll makes.
    if (text.search(pattern) < 0) continue;
    for (const match of text.matchAll(pattern)) {
      const secret = match.groups?.secret ?? match[0];
      if (MASKED.test(secret) || confirm?.(secret) === false) continue;
      const start = match.index + match[0].lastIndexOf(secret);
      yield { kind, start, end: start + secret.length };
    }
  }
}

/** In the order of the text. One secret can be of several kinds, and the first is the most exact. */
export function distinctCredentials(text: string, lowerText?: Haystack): Credential[] {
  let end = 0;
  return [...findCredentials(text, lowerText)]
    .sort((a, b) => a.start - b.start)
    .filter((found) => {
      const isNew = found.start >= end;
      end = Math.max(end, found.end);
      return isNew;
    });
}
