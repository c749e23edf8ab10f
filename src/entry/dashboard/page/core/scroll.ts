// The browser would restore a position before the view's answers have come, when there is nothing to scroll yet.
import * as v from "valibot";
import { whenDrawn } from "./drawing.ts";
import { keep, recall } from "./storage.ts";

const SCROLLERS = ["html", ".panel", ".graph .scrolls"];

const PositionsSchema = v.fallback(v.pipe(v.string(), v.parseJson(), v.array(v.tuple([v.number(), v.number()]))), []);

/** The name of the step in the browser's history that is on the screen. */
let visit: string | undefined;

export function keepScroll(): void {
  const elements = SCROLLERS.map((selector) => document.querySelector(selector));
  const positions = elements.map((element) => [element?.scrollLeft ?? 0, element?.scrollTop ?? 0]);
  if (visit) keep("sessionStorage", visit, JSON.stringify(positions));
}

/** Only a step that was visited before has a position. */
export function restoreScroll(): void {
  if (typeof history.state !== "string") history.replaceState(`scroll ${crypto.randomUUID()}`, "");
  visit = history.state as string;
  const positions = v.parse(PositionsSchema, recall("sessionStorage", visit));
  whenDrawn(() => {
    for (const [at, position] of positions.entries())
      document.querySelector(SCROLLERS[at] ?? "html")?.scrollTo(...position);
  });
}
