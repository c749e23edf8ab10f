// Credentials that base64 hides: in a Kubernetes Secret, and a private key anywhere.

import { isCiphertext } from "./ciphertext.ts";
import { type Credential, distinctCredentials, PEM_START } from "./credentials.ts";
import { type SecretValue, secretValuesIn } from "./manifests.ts";

type Span = Pick<Credential, "start" | "end">;

const ENCODED_PEM = new RegExp(String.raw`${PEM_START}[A-Za-z\d+/]*(?:\r?\n[ \t]*[A-Za-z\d+/]{16,})*`, "g");
const PLACEHOLDER = /^(?:\$\{.*\}|\{\{.*\}\}|<.*>|(?:change|replace)[-_ ]?(?:me|it|this)!?|placeholder|todo)$/i;
/** A Secret also carries what goes with the secret. */
const PUBLIC_NAME = /(?:crt|cert|certificate|\bca|pub|public[-_]?key|hosts?|user(?:name)?|name|id|ur[il]|sha\d*)$/i;
const SHORTEST_KEY = 16;

const kindIn = (text: string): string | undefined => distinctCredentials(text)[0]?.kind;

function bytesOf(encoded: string): Buffer | undefined {
  try {
    return Buffer.from(Uint8Array.fromBase64(encoded));
  } catch {
    return undefined;
  }
}

/** Docker's config has `user:password` in base64 again. */
const withLogins = (text: string): string =>
  text.replace(
    /"auth"\s*:\s*"([^"]*)"/g,
    (_, login) => `password: "${String(bytesOf(login) ?? "").replace(/^[^:]*:/, "")}"`,
  );

/** Null for a value that only stands in for one. */
function kindOf({ name, value, isEncoded }: SecretValue): string | null | undefined {
  const bytes = isEncoded ? bytesOf(value) : undefined;
  const text = (bytes?.toString() ?? value).trim();
  if (PLACEHOLDER.test(text) || isCiphertext(text)) return null;
  const isPublic = PUBLIC_NAME.test(name);
  if (bytes && text.includes("\ufffd"))
    return !isPublic && bytes.length >= SHORTEST_KEY ? "secret key or token" : undefined;
  if (/\s/.test(text) || text.startsWith("{")) return kindIn(withLogins(text));
  // Standing in a Secret says as much as a name would.
  return kindIn(`${name.replace(/[.-]/g, "_")}: "${text}"`) ?? (isPublic ? undefined : kindIn(`secret: "${text}"`));
}

/** The spans, and those that are then asked about, are in the order of the text. */
function overlapsIn(spans: Span[]): (span: Span) => boolean {
  let at = 0;
  return ({ start, end }) => {
    while ((spans[at]?.end ?? Number.POSITIVE_INFINITY) <= start) at++;
    return (spans[at]?.start ?? end) < end;
  };
}

function outside<Found extends Span>(found: Found[], spans: Span[]): Found[] {
  const overlaps = overlapsIn(spans);
  return found.filter((one) => !overlaps(one));
}

/** Adds to what was found in the text as it stands, and corrects that where the decoded value tells more. */
export function withEncoded(text: string, plain: Credential[]): Credential[] {
  const isFound = overlapsIn(plain);
  const judged = secretValuesIn(text).flatMap((value) => {
    // What is in the clear was found on its own line.
    const kind = !value.isEncoded && isFound(value) ? undefined : kindOf(value);
    return kind === undefined ? [] : { kind, start: value.start, end: value.end };
  });
  const keys = [...(text.includes(PEM_START) ? text.matchAll(ENCODED_PEM) : [])].flatMap(({ 0: encoded, index }) => {
    const kind = kindIn(Buffer.from(encoded, "base64").toString());
    return kind ? { kind, start: index, end: index + encoded.length } : [];
  });
  return [...outside(outside(plain, keys), judged), ...outside(keys, judged), ...judged]
    .filter((one): one is Credential => one.kind !== null)
    .sort((a, b) => a.start - b.start);
}
