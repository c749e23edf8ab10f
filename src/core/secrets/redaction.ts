// The one redaction. Each store calls it as it writes, and each way out as it prints. Whoever cuts a text short calls it
// first too, since part of a secret would not be known for one.

import { CREDENTIAL_LITERALS } from "#literals";
import { Failure } from "../base/failure.ts";
import { mayMatch } from "../base/literals.ts";
import { type Credential, findCredentials, PEM_START } from "./credentials.ts";
import {
  isSecretField,
  mayNameSecret,
  type NamedSecrets,
  SHORTEST,
  secretsAssignedIn,
  secretsOfCaller,
} from "./named.ts";

/** Finds the secrets that have no shape of their own. */
type Finder = (text: string) => Credential[];

/** A log can assign thousands, and a search for each would take time in the square of its length. */
function occurrencesOfMany(text: string, secrets: NamedSecrets): Credential[] {
  const found: Credential[] = [];
  const lengths = new Map<string, Set<number>>();
  for (const secret of secrets.keys()) lengths.getOrInsert(secret.slice(0, SHORTEST), new Set()).add(secret.length);
  for (let start = 0; start < text.length; start++)
    for (const length of lengths.get(text.slice(start, start + SHORTEST)) ?? []) {
      const kind = secrets.get(text.slice(start, start + length));
      if (kind && start + length <= text.length) found.push({ kind, start, end: start + length });
    }
  return found;
}

export function occurrences(text: string, secrets: NamedSecrets): Credential[] {
  if (secrets.size > 500) return occurrencesOfMany(text, secrets);
  const found: Credential[] = [];
  for (const [secret, kind] of secrets)
    for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length))
      found.push({ kind, start, end: start + secret.length });
  return found;
}

const mayEncodeSecret = (text: string): boolean =>
  text.includes(PEM_START) || (text.includes("Secret") && text.includes("kind"));

const KEY_END = "PRIVATE KEY-----";

/** Output that is cut to its end, by `tail` or by a limit, may have a key's last lines without its first. */
function keyTailsIn(text: string): Credential[] {
  return [...text.matchAll(/\n[ \t]*-----END [A-Z ]{0,20}PRIVATE KEY-----/g)].flatMap(({ index: end }) => {
    let start = end + 1;
    while (start > 1) {
      const before = text.lastIndexOf("\n", start - 2) + 1;
      if (!/^[A-Za-z\d+/]+=*$/.test(text.slice(before, start).trim())) break;
      start = before;
    }
    return /^(?!.*(?:x{8}|X{8})).*\S{64}/s.test(text.slice(start, end)) ? { kind: "private key", start, end } : [];
  });
}

const allOthers: Finder = (text) => [
  ...(text.includes(KEY_END) ? keyTailsIn(text) : []),
  ...occurrences(text, secretsOfCaller()),
  ...occurrences(text, secretsAssignedIn(text)),
  ...(mayEncodeSecret(text) ? (require("./encoded.ts") as typeof import("./encoded.ts")).withEncoded(text, []) : []),
];

/** In the order of the text, the longest first where they start together. */
function secretsIn(text: string, others = allOthers): Credential[] {
  if (text.length < SHORTEST) return [];
  const found = [...findCredentials(text)];
  for (const one of found.filter(({ kind }) => kind === "private key")) {
    // Only a key's first line is matched, and the rest of it follows.
    const end = text.indexOf("-----END", one.end);
    one.end = end < 0 ? text.length : end;
  }
  return found.concat(others(text)).sort((a, b) => a.start - b.start || b.end - a.end);
}

function replaced(text: string, secrets: Credential[], standIn: (kind: string, secret: string) => string): string {
  let [result, from] = ["", 0];
  for (const { kind, start, end } of secrets) {
    if (end <= from) continue;
    result += text.slice(from, start) + standIn(start >= from ? kind : "", text.slice(Math.max(from, start), end));
    from = end;
  }
  return result + text.slice(from);
}

export const holdsSecret = (text: string): boolean => secretsIn(text).length > 0;

const asKind = (kind: string): string => kind && `[${kind}]`;

export const redact = (text: string): string => replaced(text, secretsIn(text), asKind);

/** With secrets that only its source knew, such as the variables that a command was given. */
export const redactWith = (text: string, more: NamedSecrets): string =>
  replaced(
    text,
    secretsIn(text, () => [...allOthers(text), ...occurrences(text, more)]),
    asKind,
  );

export const MASK = "\u2588";

/** Blacks secrets out, and leaves every other character and every line where it was. */
export const mask = (text: string): string =>
  replaced(text, secretsIn(text), (_, secret) => secret.replace(/[^\n]/g, MASK));

function mayHoldSecret(json: string): boolean {
  if (json.length <= SHORTEST) return false;
  const lowerText = json.toLowerCase();
  return (
    mayNameSecret(lowerText) ||
    json.includes(PEM_START) ||
    json.includes(KEY_END) ||
    CREDENTIAL_LITERALS.some((literals) => mayMatch(literals, lowerText)) ||
    secretsOfCaller()
      .keys()
      .some((secret) => json.includes(secret))
  );
}

function redactedField(name: string, value: unknown): unknown {
  if (typeof value === "string") return isSecretField(name, value) ? `[${name}]` : redact(value);
  return value?.constructor === Object && Object.keys(value).some((key) => holdsSecret(key))
    ? Object.fromEntries(Object.entries(value).map(([key, one]) => [redact(key), one]))
    : value;
}

/** Each text in it is redacted by itself, so that it stays the data that it was. */
export function redactedJson(data: unknown): string {
  const json = JSON.stringify(data);
  return mayHoldSecret(json ?? "") ? JSON.stringify(data, redactedField) : json;
}

export const redactedData = <Data>(data: Data): Data =>
  mayHoldSecret(JSON.stringify(data)) ? JSON.parse(JSON.stringify(data, redactedField)) : data;

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(Object(value)).flatMap(textsIn);

/** For what would be wrong if it were altered: a name, a lesson, or a command that is to be run later. */
export function refuseSecrets(fields: Record<string, unknown>, place = "", others = allOthers): void {
  for (const [field, given] of Object.entries(fields)) {
    const text = textsIn(given).join("\n");
    const [found] = secretsIn(text, others);
    if (!found) continue;
    const where = text.includes("\n") ? ` on its line ${text.slice(0, found.start).split("\n").length}` : "";
    throw new Failure(
      "credential",
      `${place}The ${field} holds a credential (${found.kind})${where}, so nothing was stored. ` +
        "Say where the value is kept instead, or name a variable that holds it, such as $TOKEN.",
    );
  }
}
