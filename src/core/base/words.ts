export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
}

export function inBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 1e6) return `${Math.round(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const AGE_UNITS: [name: string, milliseconds: number][] = [
  ["y", 365 * DAY],
  ["mo", 30 * DAY],
  ["d", DAY],
  ["h", 60 * MINUTE],
  ["min", MINUTE],
];

export function ageOf(isoTime: string, now = Date.now()): string {
  const elapsed = now - Date.parse(isoTime);
  const unit = AGE_UNITS.find(([, milliseconds]) => elapsed >= milliseconds);
  return unit ? `${Math.floor(elapsed / unit[1])}${unit[0]} ago` : "just now";
}

/** Shows control characters, which could otherwise drive a terminal. */
export function printable(text: string): string {
  return text.replace(/(?!\r\n|[\n\t])\p{Cc}/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** The start of a text, without half a character at its end. */
export const startOf = (text: string, limit: number): string => text.slice(0, limit).replace(/[\ud800-\udbff]$/, "");

/** Rows with their cells lined up. */
export function columns(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export const listed = (paths: string[], most = 3): string =>
  paths.slice(0, most).join(", ") + (paths.length > most ? ` and ${paths.length - most} more` : "");

const folded = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    // Unlike lower case, upper case makes "ß" and "ss" the same.
    .toUpperCase();

/** Whether any of the texts holds the query, whatever their case and accents. Every text holds an absent query. */
export function holds(texts: string[], query = ""): boolean {
  const wanted = folded(query);
  return wanted === "" || texts.some((text) => folded(text).includes(wanted));
}
