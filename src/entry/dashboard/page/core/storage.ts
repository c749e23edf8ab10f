// A browser may refuse storage. What is kept then lasts until a reload.
type Area = "localStorage" | "sessionStorage";

const unsaved = new Map<string, string | undefined>();

export function recall(area: Area, key: string): string | undefined {
  try {
    return unsaved.has(key) ? unsaved.get(key) : (window[area].getItem(key) ?? undefined);
  } catch {
    return undefined;
  }
}

export function keep(area: Area, key: string, value: string | undefined): void {
  try {
    if (value === undefined) window[area].removeItem(key);
    else window[area].setItem(key, value);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}
