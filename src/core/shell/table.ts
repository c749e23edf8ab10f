/** Rows keyed by one or more names, separated by spaces. */
export type Table<Row> = Record<string, Row>;

/** Scans the keys rather than build an index: a hook looks up a name or two, and ends. */
export function rowFor<Row>(table: Table<Row>, name: string): Row | undefined {
  for (const names in table) if (isAmong(name, names)) return table[names];
  return undefined;
}

export function isAmong(name: string, names: string): boolean {
  return name !== "" && names.includes(name) && !name.includes(" ") && ` ${names} `.includes(` ${name} `);
}
