// The build writes the module itself: see build/page.ts.

/** By the path that each is served at. */
export const assets: Record<string, { type: string; embeddedAt: string }>;
