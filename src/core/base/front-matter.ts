const LINE_LIMIT = 200;

export interface FrontMatter {
  /** Undefined where there is none, or it is no YAML mapping. */
  fields: Record<string, unknown> | undefined;
  /** The lines that it takes, with the dashes around it. */
  lineCount: number;
}

export function frontMatterOf(lines: string[]): FrontMatter {
  const isEdge = (line = ""): boolean => line.trimEnd() === "---";
  const last = isEdge(lines[0]) ? lines.slice(1, LINE_LIMIT).findIndex(isEdge) + 1 : 0;
  if (last === 0) return { fields: undefined, lineCount: 0 };
  try {
    const parsed = Bun.YAML.parse(lines.slice(1, last).join("\n"));
    const isMapping = typeof parsed === "object" && parsed !== null && !Array.isArray(parsed);
    return { fields: isMapping ? (parsed as Record<string, unknown>) : undefined, lineCount: last + 1 };
  } catch {
    return { fields: undefined, lineCount: last + 1 };
  }
}
