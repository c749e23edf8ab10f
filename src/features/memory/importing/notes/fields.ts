// Front matter as people and agents write it, which is often not YAML: bare globs, colons, a second block.

export type Fields = Map<string, unknown>;

const ENTRY = /^([\p{L}_][\p{L}\d_ -]{0,40}?)\s*:(?:\s+|$|(?=["[*]))/u;
const TOML_ENTRY = /^([\w-]{1,40})\s*=\s*/;
const isRemark = (line: string): boolean => /^\s*(?:#|$)/.test(line);

function parsed(text: string): unknown {
  // YAML would refuse a colon or a star in these, and take what follows a # for a comment.
  if (!/^(?:["'[{|>]|\n\s*- )/.test(text)) return text.replace(/\s+/g, " ").trim();
  try {
    return (Bun.YAML.parse(`value: ${text}`) as { value: unknown }).value;
  } catch {
    return text.replace(/^["']|["']$/g, "");
  }
}

/** Each entry is read by itself, so that a bad one does not cost the others. */
function addEntries(lines: string[], entry: RegExp, fields: Fields): void {
  const entries: [name: string, text: string][] = [];
  for (const line of lines) {
    const [opening, name] = entry.exec(line) ?? [];
    const last = entries.at(-1);
    if (opening && name) entries.push([name.toLowerCase(), line.slice(opening.length)]);
    else if (last && !line.startsWith("#")) last[1] += `\n${/^\s|^- /.test(line) ? "" : "  "}${line}`;
  }
  for (const [name, text] of entries) {
    const value = parsed(text.trimEnd());
    if (value) fields.set(name, value);
  }
}

/** The fields of every block at the top, by their names in lower case, and the lines below them. */
export function splitFields(lines: string[], fields: Fields = new Map()): { fields: Fields; body: string[] } {
  const start = lines.findIndex((line) => line.trim());
  const edge = lines[start]?.trim();
  if (edge !== "---" && edge !== "+++") return { fields, body: lines };
  const entry = edge === "---" ? ENTRY : TOML_ENTRY;
  const rest = lines.slice(start + 1);
  const closing = rest.findIndex((line) => line.trimEnd() === edge);
  const block = closing < 0 ? rest : rest.slice(0, closing);
  // A block that is never closed ends with its entries, though a rule further down may look like its end.
  const prose = block.findIndex(
    (line, at) =>
      !isRemark(line) && !entry.test(line) && !/^\s/.test(line) && (at === 0 || isRemark(block[at - 1] ?? "")),
  );
  const isClosed = closing >= 0 && prose < 0;
  const own = isClosed ? block : block.slice(0, [...block, ""].findIndex(isRemark));
  const isFrontMatter = isClosed
    ? own.some((line) => entry.test(line)) || !own.join("").trim()
    : entry.test(own[0] ?? "");
  if (!isFrontMatter) return { fields, body: lines };
  addEntries(own, entry, fields);
  return isClosed ? splitFields(rest.slice(closing + 1), fields) : { fields, body: rest.slice(own.length) };
}
