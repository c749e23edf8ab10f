// The values of the Kubernetes Secrets in a text. It goes by the layout and not by a parser, which would refuse a Helm
// template or a manifest inside a script, and could not say where a value stands.

export interface SecretValue {
  name: string;
  value: string;
  /** Under `data`, and so in base64. */
  isEncoded: boolean;
  /** Of its entry in the text. */
  start: number;
  end: number;
}

const SECRET_KIND = /\bkind["']?[ \t]*:\s{0,40}["']?Secret(?:List)?(?![\w.-])/;
const MAPPING = /(?<![\w.-])["']?(?<field>data|stringData)["']?[ \t]*:[ \t]*(?:&\S+[ \t]*)?(?<flow>\s{0,80}\{(?!\{))?/g;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const FLOW_ENTRY = new RegExp(String.raw`\s*(?<name>${QUOTED}|[\w.-]+)\s*:\s*(?<value>${QUOTED}|[^,}]*)\s*,?`, "y");
/** With the lines that are indented under it. */
const BLOCK_ENTRY = /^(?<indent> +)(?<name>["']?[\w.-]+["']?) *:(?<value>.*(?:\n(?:\k<indent> .*| *$))*)/gm;
const LITERAL_IN_TEMPLATE = /^\s*["']?\{\{-? *(?:"([^"]*)" *\| *b64enc|b64enc +"([^"]*)")/;
/** Blank lines, comments and a template's directives have no place in the layout. */
const ASIDE = /^\s*(?:$|#|\{\{)/;

const INDENT_LIMIT = 200;

const indentOf = (line: string): number => line.search(/[^ ]|$/);

/** The lines from an offset on, or before it, the nearest first. */
function* linesFrom(text: string, offset: number, direction: "down" | "up"): Generator<string> {
  for (let at = offset; direction === "down" ? at < text.length : at > 0; ) {
    const next = direction === "down" ? text.indexOf("\n", at) + 1 || text.length : lineStart(text, at - 1);
    yield text.substring(at, next);
    at = next;
  }
}

const lineStart = (text: string, offset: number): number => (offset > 0 ? text.lastIndexOf("\n", offset - 1) + 1 : 0);

/** The kind of the object whose key starts at the offset. Undefined where it names none, as in a SecretList. */
function kindAround(text: string, offset: number, key: string): string | undefined {
  const start = lineStart(text, offset);
  const column = offset - start;
  const below = text.indexOf("\n", offset) + 1 || text.length;
  const isFirst = text.slice(start, offset).includes("-");
  for (const direction of isFirst ? (["down"] as const) : (["down", "up"] as const)) {
    for (const line of linesFrom(text, direction === "down" ? below : start, direction)) {
      if (ASIDE.test(line) || indentOf(line) > column) continue;
      const kind = /^["']?kind["']? *: *["']?(\w+)/.exec(line.slice(column))?.[1];
      const isEdge = indentOf(line) < column || line.startsWith("---");
      // The line that starts a list's item holds its first key.
      if (kind && (!isEdge || direction === "up")) return kind;
      // No object has a key twice.
      if (isEdge || line.startsWith(key, column)) break;
    }
  }
  return undefined;
}

function scalar(source: string): string | undefined {
  try {
    const { value } = Bun.YAML.parse(`value: ${source}`) as { value: unknown };
    return typeof value === "string" ? value : undefined;
  } catch {
    return undefined;
  }
}

function entryOf({ 0: entry, groups = {} }: RegExpExecArray, start: number, isEncoded: boolean): SecretValue[] {
  const { name = "", value: source = "" } = groups;
  const [, piped, called] = LITERAL_IN_TEMPLATE.exec(source) ?? [];
  const literal = piped ?? called;
  const value = literal ?? scalar(source.replace(/\n *\{\{.*/g, ""));
  if (value === undefined) return [];
  const place = { start: start + entry.search(/\S/), end: start + entry.trimEnd().replace(/,$/, "").length };
  return [{ name: name.replace(/["']/g, ""), value, isEncoded: isEncoded && literal === undefined, ...place }];
}

export function secretValuesIn(text: string): SecretValue[] {
  if (!SECRET_KIND.test(text)) return [];
  const values: SecretValue[] = [];
  let done = 0;
  for (const { 0: key, index, groups = {} } of text.matchAll(MAPPING)) {
    if (index < done) continue;
    const nearby = text.slice(Math.max(0, index - INDENT_LIMIT), index);
    const before = nearby.slice(nearby.lastIndexOf("\n") + 1);
    // Within a line there is no layout to tell whose it is.
    const isSecrets = /^[ \t-]*$/.test(before) ? (kindAround(text, index, key) ?? "Secret") === "Secret" : groups.flow;
    if (!isSecrets) continue;
    const isEncoded = groups.field === "data";
    done = index + key.length;
    if (groups.flow) {
      FLOW_ENTRY.lastIndex = done;
      for (let entry = FLOW_ENTRY.exec(text); entry; entry = FLOW_ENTRY.exec(text)) {
        values.push(...entryOf(entry, entry.index, isEncoded));
        done = FLOW_ENTRY.lastIndex;
      }
      continue;
    }
    const first = text.indexOf("\n", index) + 1 || text.length;
    done = first;
    for (const line of linesFrom(text, first, "down")) {
      if (!ASIDE.test(line) && indentOf(line) <= before.length) break;
      done += line.length;
    }
    for (const entry of text.slice(first, done).matchAll(BLOCK_ENTRY))
      values.push(...entryOf(entry, first + entry.index, isEncoded));
  }
  return values;
}
