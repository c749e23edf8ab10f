import { messageOf } from "../../../core/base/failure.ts";
import { introduced, type Spot } from "../../../core/worktree/introduced.ts";
import type { OptionsOf } from "../format.ts";
import { regexOf } from "../matching.ts";
import type { Checker } from "../model.ts";

export function parseData(text: string, path: string): unknown {
  // No TOML starts with a brace, so an example in JSON serves whatever file a pack is bound to.
  return /\.toml$/i.test(path) && !text.startsWith("{")
    ? Bun.TOML.parse(text)
    : /\.ya?ml$/i.test(path)
      ? Bun.YAML.parse(text)
      : Bun.JSONC.parse(text);
}

/** The values at a path of keys joined by dots. `*` is every key, and quotes hold a key that has dots. */
export function valuesAt(data: unknown, key: string): [key: string, value: unknown][] {
  let found: [string, unknown][] = [["", data]];
  for (const [, quoted, plain] of key.matchAll(/"([^"]*)"|([^.]+)/g)) {
    const step = quoted ?? plain ?? "";
    found = found.flatMap(([at, value]) => {
      const fields = typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
      const names = plain === "*" ? Object.keys(fields) : [step];
      return names.map((name): [string, unknown] => [
        at ? `${at}.${name}` : name,
        Object.hasOwn(fields, name) ? fields[name] : undefined,
      ]);
    });
  }
  return found;
}

function complaints(value: unknown, options: OptionsOf<"json-invariant">): string[] {
  const { equals, matches, keys_prefixed_with: prefixes, required, absent } = options;
  if (value === undefined) return required ? ["is missing"] : [];
  const strays =
    prefixes.length > 0 ? Object.keys(Object(value)).filter((key) => !prefixes.some((one) => key.startsWith(one))) : [];
  return [
    absent && "is set",
    equals !== undefined && !Bun.deepEquals(value, equals) && `is not ${JSON.stringify(equals)}`,
    matches !== undefined &&
      !regexOf(matches).test(typeof value === "string" ? value : JSON.stringify(value)) &&
      `does not match ${matches}`,
    ...strays.map((key) => `has ${key}, which does not start with ${prefixes.join(" or ")}`),
  ].filter((complaint) => complaint !== false);
}

/** The keys that have a value, or none if the text does not parse. */
function setKeys(text: string | undefined, path: string, keys: string[]): string[] | undefined {
  try {
    const data = parseData(text ?? "", path);
    return keys.flatMap((key) => valuesAt(data, key)).flatMap(([key, value]) => (value === undefined ? [] : key));
  } catch {
    return undefined;
  }
}

export const jsonInvariant: Checker<OptionsOf<"json-invariant">> = ({ options }, own) => [
  ...introduced(own, (text, path): Spot[] => {
    let data: unknown;
    try {
      data = parseData(text, path);
    } catch (error) {
      return [{ key: "", detail: `cannot be parsed (${messageOf(error)})` }];
    }
    return options.key
      .flatMap((key) => valuesAt(data, key))
      .flatMap(([key, value]) => complaints(value, options).map((complaint) => `${key} ${complaint}`))
      .map((detail) => ({ key: detail, detail: `has a fault: ${detail}` }));
  }),
  ...own.flatMap(({ path, exists, before, after }) => {
    const left = options.stays && exists ? setKeys(after(), path, options.key) : undefined;
    const lost = left ? (setKeys(before(), path, options.key) ?? []).filter((key) => !left.includes(key)) : [];
    return lost.map((key) => ({ path, detail: `no longer sets ${key}` }));
  }),
];
