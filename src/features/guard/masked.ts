// A secret file's names without its values. Nothing is printed but what was read as a name, so that a format which is
// not understood shows too little and never too much.
import { resolve } from "node:path";
import * as v from "valibot";
import { variables, workingFolder } from "../../core/base/environment.ts";
import { Failure } from "../../core/base/failure.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { holdsSecret } from "../../core/secrets/redaction.ts";
import { readStart, realOf } from "../../core/shell/disk.ts";
import { LIMITS } from "../../core/shell/effects.ts";
import { looksRandom } from "./leaks/lines.ts";

interface Setting {
  name: string;
  isSet: boolean;
}

const NAME_LIMIT = 2000;

/** Some stores are keyed by a token, or by an address with a password in it. */
const shownName = (name: string): string =>
  /^[\w./:@ -]{1,100}$/.test(name) && !/:.*@/.test(name) && !looksRandom(name) && !holdsSecret(name) ? name : "***";

function settingsInData(data: unknown, path: string[] = [], found: Setting[] = []): Setting[] {
  // YAML's aliases can make a small file endless.
  if (found.length >= NAME_LIMIT || path.length > 20) return found;
  if (typeof data !== "object" || data === null || data instanceof Date) {
    if (path.length > 0) found.push({ name: path.join("."), isSet: data !== "" && data !== null });
  } else for (const [key, value] of Object.entries(data)) settingsInData(value, [...path, shownName(key)], found);
  return found;
}

/** A value runs to its closing quote, over continued or indented lines, or to the end of a key's block. */
const VALUE = String.raw`"""[^]*?(?:"""|$(?![^]))|"(?:\\[^]|[^"\\])*"?|'[^']*'?|\x60[^\x60]*\x60?|-----BEGIN[^]*?(?:-----END|$(?![^]))|(?:.*\\\n)*.*`;
const ENTRY = new RegExp(
  String.raw`^([ \t]*)(?:\[([^\]\n]+)\][ \t]*$|-----BEGIN[^]*?(?:-----END|$(?![^]))|(?:export[ \t]+)?([\w./@][\w./:@-]*)[ \t]*=(?!=)[ \t]*(${VALUE})(?:\n\1[ \t]+\S.*)*)`,
  "gm",
);

/** As in `.env`, INI and properties files. */
function settingsInLines(text: string): Setting[] {
  let section = "";
  return [...text.matchAll(ENTRY)].flatMap(([, , heading, name, value = ""]) => {
    if (heading) section = `${shownName(heading)}.`;
    const isSet = !/^(?:""|''|#.*)?\s*$/.test(value);
    // The last line of some base64 looks like a name with no value.
    const isName = name && (isSet || /^[A-Z_][A-Z\d_]*$|^[a-z_.-]+$/.test(name));
    return isName ? { name: section + shownName(name), isSet } : [];
  });
}

function settingsIn(text: string, path: string): Setting[] {
  const parser =
    /^\s*\{/.test(text) || path.endsWith(".json")
      ? Bun.JSONC
      : path.endsWith(".toml")
        ? Bun.TOML
        : /\.ya?ml$|kube\/?config$/.test(path)
          ? Bun.YAML
          : undefined;
  try {
    return parser ? settingsInData(parser.parse(text)) : settingsInLines(text);
  } catch {
    // A parser's message quotes the text.
    throw new Failure("unreadable", `${path} is not well formed, so its names cannot be told from its values.`);
  }
}

export const showMasked = defineOperation({
  name: "guard_mask",
  summary: "List the names in a secret file, or in the environment, with every value masked.",
  tier: "shell",
  input: v.strictObject({ file: v.optional(v.string()) }),
  cli: { positionals: ["file"], help: { file: "A .env, INI, JSON, YAML or TOML file. Without one, the environment" } },
  ignoresConfig: true,
  run({ file }) {
    if (file === undefined) return { settings: settingsInData({ ...variables() }) };
    const path = resolve(workingFolder(), file);
    const bytes = readStart(realOf(path, true));
    if (!bytes) throw new Failure("not_found", `${file} is not a file. Check its path.`);
    if (bytes.length > LIMITS.scriptBytes)
      throw new Failure("unreadable", `${file} is over 256 KiB, too large for settings.`);
    return { settings: settingsIn(bytes.toString().replace(/^\ufeff|\r/g, ""), path) };
  },
  render: ({ settings }) =>
    settings.map(({ name, isSet }) => `${name}=${isSet ? "***" : ""}`).join("\n") || "It holds no named values.",
});
