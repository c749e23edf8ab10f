// Passages do not depend on the model, so the text index can be built without one.
export const TOKEN_BUDGET = 170;

/** From the best place to cut to the worst: paragraphs, lines and sentences, words. */
const BOUNDARIES = [/(?<=\n\r?\n)/, /(?<=\n|[.!?] |[。!?])/, /(?<= )/];

const TOKENS = /[A-Za-z]{1,7}|\d{1,2}|\S|\s{16}/gu;

/** Steps through the matches, since making a string of each took a twentieth of a build. */
export function estimatedTokens(text: string): number {
  let count = 0;
  while (TOKENS.test(text)) count++;
  return count;
}

function piecesOf(text: string, level: number, budget: number): string[] {
  if (estimatedTokens(text) <= budget) return [text];
  const boundary = BOUNDARIES[level];
  if (!boundary) return text.match(new RegExp(`.{1,${budget}}`, "gsu")) ?? [];
  return text.split(boundary).flatMap((part) => piecesOf(part, level + 1, budget));
}

/** Groups neighbours in order, each group within the budget unless one item alone is over it. */
export function packed<T>(items: T[], costOf: (item: T) => number, budget: number): T[][] {
  const groups: T[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const item of items) {
    const cost = costOf(item);
    if (used + cost > budget) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(item);
    used += cost;
  }
  return groups;
}

/** Cuts text into passages that a small model reads whole. Joined, they give the text back. */
export function splitPassages(text: string, budget = TOKEN_BUDGET): string[] {
  return packed(piecesOf(text, 0, budget), estimatedTokens, budget).map((pieces) => pieces.join(""));
}
