// Definitions and uses as results give them.
import { startOf } from "../../../core/base/words.ts";
import { mask } from "../../../core/secrets/redaction.ts";
import { fullName, type Kind } from "../../../core/syntax/model.ts";
import { perFile, type Source, type Target } from "./codebase.ts";
import { type Use, userOf } from "./graph.ts";

const LINE_LIMIT = 120;

export interface Defined {
  name: string;
  kind: Kind;
  path: string;
  line: number;
  /** With the comment above it. */
  start_line: number;
  end_line: number;
  exported: boolean;
}

export interface Used {
  path: string;
  line: number;
  /** The definition that it stands in. */
  in: string | null;
  text: string;
  by_name: boolean;
}

/** The whole file is masked, since one line may not show that it holds a secret. */
const linesOf = perFile(({ text }) => mask(text).split("\n"));

export function lineAt(file: Source, line: number): string {
  const text = linesOf(file)[line - 1]?.trim() ?? "";
  return text.length > LINE_LIMIT ? `${startOf(text, LINE_LIMIT)}…` : text;
}

export const definedOf = ({ file: { path }, definition }: Target): Defined => ({
  name: fullName(definition),
  kind: definition.kind,
  path,
  line: definition.line,
  start_line: definition.firstLine,
  end_line: definition.lastLine,
  exported: definition.isExported,
});

export function usedOf({ file, reference, isByName }: Use): Used {
  const user = userOf(reference);
  const { line } = reference;
  return { path: file.path, line, in: user ? fullName(user) : null, text: lineAt(file, line), by_name: isByName };
}
