import { type Haystack, type Literals, mayMatch } from "../base/literals.ts";
import { kindLiterals } from "./kind-literals.ts" with { type: "macro" };
import type { CredentialKind } from "./kinds.ts";

export interface Credential {
  kind: string;
  start: number;
  end: number;
}

const MASKED = /x{8}|X{8}|\*{3}|\.{3}|…/;
// Spread, since a macro's bare result is written out, and so built anew, wherever its name is used.
export const CREDENTIAL_LITERALS = [...kindLiterals()];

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

function replaceCredentials(text: string, standIn: (kind: string, secret: string) => string): string {
  let result = "";
  let from = 0;
  for (const { kind, start, end } of [...findCredentials(text)].sort((a, b) => a.start - b.start)) {
    // Only a key's first line is matched, and the rest of it follows.
    const keyEnd = kind === "private key" ? text.indexOf("-----END", end) : end;
    const to = keyEnd < 0 ? text.length : keyEnd;
    if (to <= from) continue;
    result += text.slice(from, start) + standIn(start >= from ? kind : "", text.slice(Math.max(from, start), to));
    from = to;
  }
  return result + text.slice(from);
}

export const redact = (text: string): string => replaceCredentials(text, (kind) => kind && `[${kind}]`);

/** Each text in it by itself, so that it stays the data that it was. */
export const redactData = <Data>(data: Data): Data =>
  JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? redact(value) : value));

export const MASK = "\u2588";

/** Blacks credentials out, and leaves every other character and every line where it was. */
export const mask = (text: string): string => replaceCredentials(text, (_, secret) => secret.replace(/[^\n]/g, MASK));
