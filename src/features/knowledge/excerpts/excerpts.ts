import { formatOf, isProse } from "../formats/kinds.ts";
import type { Result } from "../results.ts";
import { Identifier } from "./identifier.ts";
import type { Passage } from "./passage.ts";
import { Question } from "./question.ts";

type Hit = { isCode: boolean; defines: string[] };

function passageOf({ path, text, snippet, start_line, page }: Result, { isCode, defines }: Hit): Passage {
  const isOwnLines = text === undefined && !page && formatOf(path) !== "word";
  const isWritten = isProse(path) || /\.txt$|(?:^|\/)[A-Z]+$/.test(path);
  return {
    lines: (text ?? snippet).split("\n"),
    firstLine: isOwnLines ? start_line : undefined,
    isProse: isWritten && !isCode,
    defines,
  };
}

/** Gives each result its excerpt or its uses. Returns the identifier, if the query is one. */
export function addExcerpts(query: string, results: Result[], hits: Hit[]): Identifier | undefined {
  const passages = results.map((result, at) => passageOf(result, hits[at] as Hit));
  const [identifier, question] = [Identifier.in(query, passages), new Question(query)];
  for (const [at, result] of results.entries()) {
    const passage = passages[at] as Passage;
    const { lines, firstLine } = passage;
    const definition = identifier?.definitionIn(passage, at === 0);
    // Such prose explains the name, or is about the ordinary word.
    const isAnswer = passage.isProse && (at === 0 || !identifier?.isDistinctive);
    if (identifier && !definition && !isAnswer && firstLine) result.uses = identifier.usesIn(lines, firstLine);
    else result.excerpt = definition ?? question.excerptOf(passage, at === 0);
  }
  return identifier;
}
