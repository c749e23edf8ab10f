// Which names and lines hold secrets.
import { isSecretName, secretsAmong } from "../../../core/secrets/named.ts";
import { holdsSecret } from "../../../core/secrets/redaction.ts";
import { readStart, realOf } from "../../../core/shell/disk.ts";

/** These hold a secret more often than not, though redaction cannot count on that. */
const OFTEN_SECRET =
  /(?:^|_)(?:(?:DATABASE|DB|POSTGRES(?:QL)?|MYSQL|MONGO(?:DB)?|REDIS|AMQP|WEBHOOK)_UR[LI]|DSN|CONNECTION_STRING|SK|AUTH|JWT|COOKIE)$/;

const MEASURE = /_(?:COUNT|SIZE|LEN|LENGTH|USAGE|BUDGET|SET|STATUS)$/;

/** By its value where that is known, and otherwise by its name. */
export function isSecretVariable(name: string, value: string | undefined): boolean {
  if (!value)
    return name === name.toUpperCase() && !MEASURE.test(name) && (isSecretName(name) || OFTEN_SECRET.test(name));
  return secretsAmong({ [name]: value }).size > 0 || holdsSecret(`${name}=${value}`);
}

/** Long, and of letters and digits mixed. */
export const looksRandom = (text: string): boolean =>
  (text.match(/[A-Za-z\d+]{20,}/g) ?? []).some((word) => /\d/.test(word) && /[A-Za-z]/.test(word));

const SETTING = /([\w.-]{1,100})["']?\s*[=:]\s*["']?([^\s"']*)/g;

export function isSecretLine(line: string): boolean {
  const isSecret = ([, name = "", value = ""]: string[]): boolean =>
    /^[^$<{[]/.test(value) &&
    (isSecretName(name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, "_")) || isSecretVariable(name, value));
  return (
    looksRandom(line) ||
    /:\/\/[^\s/@]*:[^\s/@]+@/.test(line) ||
    line.matchAll(SETTING).some(isSecret) ||
    holdsSecret(line)
  );
}

/** In a file that is mostly not secret, such as a shell's profile. */
export const secretAssignmentsIn = (path: string): string[] =>
  (linesOf(path) ?? []).filter((line) => {
    const [, name = "", value = ""] = /(\w+) ?= ?["']?([^\s"'$`]+)/.exec(line) ?? [];
    return value !== "" && isSecretVariable(name, value);
  });

/** Undefined for what cannot be read. */
export function linesOf(path: string): string[] | undefined {
  try {
    return readStart(realOf(path, true))?.toString().split(/\r?\n/).filter(Boolean);
  } catch {
    return undefined;
  }
}
