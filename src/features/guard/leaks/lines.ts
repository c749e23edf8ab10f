// Which names and lines hold secrets.
import { isSecretName, secretsAmong } from "../../../core/secrets/named.ts";
import { holdsSecret } from "../../../core/secrets/redaction.ts";
import { readStart, realOf } from "../../../core/shell/disk.ts";

/** These addresses carry a password more often than not. */
const CONNECTION = /(?:^|_)(?:(?:DATABASE|DB|POSTGRES(?:QL)?|MYSQL|MONGO(?:DB)?|REDIS|AMQP|WEBHOOK)_UR[LI]|DSN|CONNECTION_STRING)$/;

/** By its value where that is known, and otherwise by its name. */
export function isSecretVariable(name: string, value: string | undefined): boolean {
  if (!value) return name === name.toUpperCase() && (isSecretName(name) || CONNECTION.test(name));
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
  return looksRandom(line) || /:\/\/[^\s/@]*:[^\s/@]+@/.test(line) || line.matchAll(SETTING).some(isSecret) || holdsSecret(line);
}

/** Undefined for what cannot be read. */
export function linesOf(path: string): string[] | undefined {
  try {
    return readStart(realOf(path, true))?.toString().split(/\r?\n/).filter(Boolean);
  } catch {
    return undefined;
  }
}
