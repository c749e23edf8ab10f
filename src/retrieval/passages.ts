// Passages do not depend on the model, so the text index can be built without one.
const TOKEN_BUDGET = 170;

/** From the best place to cut to the worst: paragraphs, lines and sentences, words. */
const BOUNDARIES = [/(?<=\n\r?\n)/, /(?<=\n|[.!?] |[。!?])/, /(?<= )/];
const FIXED_SLICE = new RegExp(`.{1,${TOKEN_BUDGET}}`, "gsu");

function estimatedTokens(text: string): number {
  return text.match(/[A-Za-z]{1,7}|\d{1,2}|\S|\s{16}/gu)?.length ?? 0;
}

function piecesOf(text: string, level: number): string[] {
  if (estimatedTokens(text) <= TOKEN_BUDGET) return [text];
  const boundary = BOUNDARIES[level];
  return boundary ? text.split(boundary).flatMap((part) => piecesOf(part, level + 1)) : (text.match(FIXED_SLICE) ?? []);
}

/** Cuts text into passages that a small model reads whole. Joined, they give the text back. */
export function splitPassages(text: string): string[] {
  const passages: string[] = [];
  let current = "";
  let used = 0;
  for (const piece of piecesOf(text, 0)) {
    const cost = estimatedTokens(piece);
    if (used + cost > TOKEN_BUDGET) {
      passages.push(current);
      current = "";
      used = 0;
    }
    current += piece;
    used += cost;
  }
  return [...passages, current];
}
