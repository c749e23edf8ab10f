// Secrets of no known shape, which are told by the name that they go under.
import { type Variables, variables, workingFolder } from "../base/environment.ts";

/** A secret's text, and the name that stands in for it. */
export type NamedSecrets = Map<string, string>;

export const SHORTEST = 8;
/** These words mean a secret wherever they stand. The others mean one only in the environment. */
const SURE_WORDS = "API_?KEY|TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE";
const SURE_NAME = new RegExp(`(?:${SURE_WORDS})(?:_|$)`, "i");
const LIKELY_NAME = /(?:^|_)(?:KEY|CREDENTIALS?|PAT|PASS|PWD)(?:_|$)/i;
const SETTING_WORDS = [
  "ID|NAME|FILE|PATH|DIR|URL|URI|ENDPOINT|TYPE|HEADER|PREFIX|ENV|VAR|COMMAND|CMD|METHOD|ALGORITHM|FORMAT|MODE|VERSION",
  "TTL|EXPIRY|EXPIRATION|LIFETIME|LIMIT|TIMEOUT|MS|SECONDS",
  "BACKEND|PROVIDER|STORE|HELPER|SOURCE|MOUNT|CACHE|REGION|NAMESPACE|ISSUER|AUDIENCE|SCOPES?|BINDINGS",
].join("|");
const NAMES_SOMETHING_ELSE = new RegExp(
  `PUBLIC|PUBLISHABLE|^GIT_CONFIG_KEY|^PASSWORD_STORE_|(?:PROJECT|STEP|PLAN|ISSUE|CACHE|PARTITION)_KEY$|_(?:${SETTING_WORDS})$`,
  "i",
);
/** Where a secret is kept. Base64 can start with a slash too, so that alone does not tell. */
const PATH = /^(?:[~.]{1,2}|\/(?:run|etc|var|tmp|home|Users))\/|^[\w./-]+\.(?:json|pem|p12)$/;
/** Defaults that are ordinary words, which would be blacked out of every text that uses them. */
const ORDINARY_WORD =
  /^(?:password|postgres(?:ql)?|rabbitmq|keycloak|wordpress|elasticsearch|localhost|development|production|disabled|required|optional|undefined|changeme|placeholder|redacted|(?:test|fake|mock|dummy)(?:[-_](?:api|key|token|secret))+)$/i;
/** What a text writes where it does not give the value. */
const NO_VALUE = /^[$%<{[(~/.*-]|^(?:my|your)[-_]|x{4}|\.{3}|…|example|dummy|^[A-Z_]+$|^\w+(?:\.\w+)+$|\w[([]/;
const ASSIGNMENT = new RegExp(
  String.raw`\b([A-Z\d_]{0,40}(?:${SURE_WORDS}))=(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|([^\s"'\x60\\;&|,)]{1,256}))`,
  "g",
);
const URL_PASSWORD = /^[a-z][\w+.:-]*:\/\/[^\s:/@]*:([^\s/]+)@/;

const isTelling = (value: string): boolean => value.length >= SHORTEST && !ORDINARY_WORD.test(value);

export const isSecretName = (name: string): boolean =>
  (SURE_NAME.test(name) || LIKELY_NAME.test(name)) && !NAMES_SOMETHING_ELSE.test(name) && name !== "PWD";

function secretIn(name: string, value: string): string | undefined {
  if (value.includes("://") && URL_PASSWORD.test(value)) return URL_PASSWORD.exec(value)?.[1];
  const isSecret = SURE_NAME.test(name) || (LIKELY_NAME.test(name) && !/^[~.]{0,2}\//.test(value));
  return isSecret && !NAMES_SOMETHING_ELSE.test(name) && !PATH.test(value) ? value.trim() : undefined;
}

/** Each also as JSON and a URL would spell it. */
export function secretsAmong(given: Variables): NamedSecrets {
  const found: NamedSecrets = new Map();
  for (const [name, value = ""] of Object.entries(given)) {
    const secret = value.length >= SHORTEST && secretIn(name, value)?.toWellFormed();
    // One that is also the project's name is in every path.
    if (!secret || !isTelling(secret) || workingFolder().includes(secret)) continue;
    for (const form of [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)]) found.set(form, name);
  }
  return found;
}

const known = new WeakMap<Variables, NamedSecrets>();

export const secretsOfCaller = (): NamedSecrets => known.getOrInsertComputed(variables(), secretsAmong);

export const mayNameSecret = (lowerText: string): boolean =>
  ["passw", "passph", "token", "secret", "apikey", "api_key"].some((word) => lowerText.includes(word));

/** As in `{"password": "…"}`. */
export const isSecretField = (name: string, value: string): boolean =>
  isTelling(value) && SURE_NAME.test(name) && !NAMES_SOMETHING_ELSE.test(name) && !NO_VALUE.test(value);

/** As in `DB_PASSWORD=… npm test`. */
export function secretsAssignedIn(text: string): NamedSecrets {
  const found: NamedSecrets = new Map();
  const mayAssign = text.includes("=") && mayNameSecret(text.toLowerCase());
  for (const [, name = "", ...values] of mayAssign ? text.matchAll(ASSIGNMENT) : [])
    if (isSecretField(name, values.join(""))) found.set(values.join(""), name);
  return found;
}
