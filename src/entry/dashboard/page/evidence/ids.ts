// What the address's `id` can name in this view: a run, a check's latest failure, or a file.

export const runId = (seq: number): string => `run:${seq}`;
export const runIn = (id: string): number | undefined => Number(/^run:(\d+)$/.exec(id)?.[1]) || undefined;

export const checkId = (name: string): string => `check:${name}`;
export const checkIn = (id: string): string | undefined => /^check:(.+)/.exec(id)?.[1];

export const fileId = (path: string): string => `file:${path}`;
export const fileIn = (id: string): string => id.replace(/^file:/, "");
