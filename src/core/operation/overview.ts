// What a feature says of itself in `rutter status`, and on the dashboard's first page.

export interface Figure {
  label: string;
  value: number;
  tone?: "good" | "warn" | "bad" | "busy";
  /** For a label that is a term of Rutter's own: its clause in the feature's `meanings.ts`. */
  meaning?: string;
}

/** Something that waits for a person. */
export interface Need {
  /** Stable, for programs. */
  kind: string;
  /** The id of the thing that it is about, or of the first of them. */
  subject?: string;
  /** The ids of the next few, where it is about several. */
  others?: string[];
  text: string;
  command: string;
  /** Work is held up, or something is broken. */
  isUrgent?: boolean;
}

export interface Overview {
  /** One line of about 60 characters. */
  summary: string;
  /** Only while it is not in use: the command to begin with. */
  begin?: string;
  /** What it does not cover, though nothing need be done. */
  caveat?: string;
  needs?: Need[];
  /** What it did for the person in the last `WEEK_DAYS` days, such as "showed 3 lessons". */
  thisWeek?: string[];
  figures?: Figure[];
  /** How often something happened on each of the last days, oldest first. */
  trend?: { label: string; days: { day: string; count: number }[] };
  /** The parts of a whole. */
  shares?: { label: string; parts: Figure[] };
}

export const TREND_DAYS = 14;
export const WEEK_DAYS = 7;

const SUBJECTS_NAMED = 6;

export const subjectsOf = (ids: string[]): Pick<Need, "subject" | "others"> => ({
  subject: ids[0],
  others: ids.length > 1 ? ids.slice(1, SUBJECTS_NAMED) : undefined,
});

/** One sentence, or nothing after a week in which no part did anything. */
export function weekInWords(parts: Pick<Overview, "thisWeek">[]): string | undefined {
  const deeds = parts.flatMap(({ thisWeek = [] }) => thisWeek);
  return deeds.length > 0 ? `This week Rutter ${new Intl.ListFormat("en").format(deeds)}.` : undefined;
}

export const totalOf = (figures: Figure[]): number => figures.reduce((sum, { value }) => sum + value, 0);

/** Such as "2 passed, 1 failed". Those at zero are left out. */
export const inWords = (figures: Figure[]): string =>
  figures
    .filter(({ value }) => value > 0)
    .map(({ label, value }) => `${value.toLocaleString("en")} ${label}`)
    .join(", ");
