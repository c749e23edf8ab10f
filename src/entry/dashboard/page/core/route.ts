// All that a view shows is in the address, as `#/memory?id=k3f9x2ab`.
import { keepScroll, restoreScroll } from "./scroll.ts";
import { Shared, useShared } from "./shared.ts";

export type Params = Record<string, string | undefined>;

interface Route {
  view: string;
  params: Params;
  /** It came by typing or by moving among rows, so the focus stays where it is. */
  isSlid?: boolean;
}

function routeInAddress(): Route {
  const [, view = "", query] = /^#\/(\w*)(?:\?(.*))?/.exec(location.hash) ?? [];
  const params = Object.fromEntries(new URLSearchParams(query));
  // A bookmark may have checkpoints as a tab of the guards.
  return { view: params.tab === "undone" ? "checkpoints" : view, params };
}

const route = new Shared<Route>({ view: "", params: {} });

export const useRoute = (): Route => useShared(route);

export function linkTo(view: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]));
  return `#/${view}${query.size > 0 ? `?${query}` : ""}`;
}

/** This view, with some of its parameters changed. */
export const linkWith = (params: Params): string => linkTo(route.value.view, { ...route.value.params, ...params });

/** Adds no step to the browser's history. */
export function slideTo(link: string): void {
  history.replaceState(history.state, "", link);
  route.set({ ...routeInAddress(), isSlid: true });
}

function arrive(): void {
  const next = routeInAddress();
  keepScroll();
  if (next.view !== route.value.view) scrollTo(0, 0);
  route.set(next);
  restoreScroll();
}

export function followAddress(): void {
  history.scrollRestoration = "manual";
  arrive();
  addEventListener("hashchange", arrive);
  addEventListener("pagehide", keepScroll);
}
