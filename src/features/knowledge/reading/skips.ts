export const SKIP_REASONS = [
  "pruned",
  "nested_repository",
  "gitignored",
  "untracked",
  "symlink",
  "secret",
  "excluded_by_glob",
  "in_another_base",
  "denied_extension",
  "over_size_cap",
  "binary",
  "decode_error",
  "no_text",
  "unreadable",
] as const;

export type SkipReason = (typeof SKIP_REASONS)[number];

/** A folder that is passed over counts once. */
export type Skips = Partial<Record<SkipReason, { count: number; examples: string[] }>>;

const EXAMPLES = 3;

export function noteSkip(skips: Skips, reason: SkipReason, path: string): void {
  const { count = 0, examples = [] } = skips[reason] ?? {};
  skips[reason] = { count: count + 1, examples: count < EXAMPLES ? [...examples, path] : examples };
}
