import { textAt } from "../worktree/texts.ts";

/** A project's settings file, as far as it can be read. */
export function dataAt(path: string): Record<string, Record<string, unknown> | undefined> {
  const text = textAt(path);
  const { parse } = path.endsWith(".toml") ? Bun.TOML : /\.ya?ml$/.test(path) ? Bun.YAML : Bun.JSONC;
  try {
    return text ? Object(parse(text)) : {};
  } catch {
    return {};
  }
}
