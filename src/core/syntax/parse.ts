// One parse and one native search of the tree give all that is read from a file.
import type { Rule } from "@ast-grep/napi";
import { astGrepFor, canParse } from "./ast-grep.ts";
import { DefinitionList } from "./definitions.ts";
import { parserFor } from "./languages/index.ts";
import type { Definition, Import, Language } from "./model.ts";
import { References } from "./references.ts";

const LENGTH_LIMIT = 1_000_000;
/** Code whose lines are longer than this on average is minified, or is data. */
const LINE_LIMIT = 250;

export interface Syntax {
  language: Language;
  /** In the order of the text. */
  definitions: Definition[];
  imports: Import[];
  /** The text with its comments and strings blanked, so that offsets and lines are the same. */
  code: string;
  references: References;
}

type Span = [start: number, end: number];

function isMinified(text: string): boolean {
  let [lines, at] = [4, 0];
  for (; at >= 0 && lines * LINE_LIMIT < text.length; lines++) at = text.indexOf("\n", at + 1);
  return at < 0;
}

/** How much text lies in spans that come in order, and may be nested. */
function covered(spans: Span[]): number {
  let [sum, reached] = [0, 0];
  for (const [start, end] of spans) {
    sum += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return sum;
}

function blanked(text: string, spans: Span[]): string {
  const units = new Uint16Array(text.length);
  const bytes = Buffer.from(units.buffer);
  bytes.write(text, "utf16le");
  for (const [start, end] of spans) for (let at = start; at < end; at++) if (units[at] !== 10) units[at] = 32;
  return bytes.toString("utf16le");
}

function read(text: string, language: Language, isWhole: boolean) {
  if (text.length > LENGTH_LIMIT || isMinified(text)) return undefined;
  const { grammar, definitions: readers, comments, decorators = [], only, unparsable } = language;
  const kinds = [...Object.keys(readers), ...comments, ...decorators, "ERROR"];
  if (isWhole) kinds.push(...Object.keys(language.imports), ...language.strings);
  const any: Rule[] = kinds.map((kind) => ({ kind, ...only?.[kind] }));
  const list = new DefinitionList(text, language);
  const imports: Import[] = [];
  const [errors, blanks]: [Span[], Span[]] = [[], []];
  const parsable = unparsable ? text.replace(unparsable, (found) => found.replace(/[^\n]/g, " ")) : text;
  for (const node of astGrepFor(grammar).parse(grammar, parsable).root().findAll({ rule: { any } })) {
    const [kind, range] = [String(node.kind()), node.range()];
    const span: Span = [range.start.index, range.end.index];
    const [reader, importer] = [readers[kind], language.imports[kind]];
    if (reader) list.add(node, range, reader);
    else if (importer)
      imports.push(
        ...importer(text.slice(...span)).map((one) => ({
          ...one,
          line: range.start.line + 1,
          start: span[0],
          end: span[1],
        })),
      );
    else if (kind === "ERROR") errors.push(span);
    else {
      if (!decorators.includes(kind)) blanks.push(span);
      if (!language.strings.includes(kind)) list.addLead(range);
    }
  }
  // Macros often leave an error around a whole file whose definitions are sound.
  const isBroken = covered(errors) > text.length / 2 + covered(list.all.map(({ start, end }) => [start, end]));
  return isBroken ? undefined : { definitions: list.all, imports, blanks };
}

/** Undefined for a file in another language, or one that is huge, minified or broken. */
export function syntaxOf(path: string, text: string): Syntax | undefined {
  const language = parserFor(path);
  const found = language && read(text, language, true);
  if (!found) return undefined;
  const { definitions, imports, blanks } = found;
  const code = blanked(text, blanks);
  return { language, definitions, imports, code, references: new References(code, language, definitions) };
}

/** The definitions alone, which is quicker. Also undefined where the parser cannot be loaded. */
export function definitionsOf(path: string, text: string): Definition[] | undefined {
  const language = parserFor(path);
  return language && canParse() ? read(text, language, false)?.definitions : undefined;
}
