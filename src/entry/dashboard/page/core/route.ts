// All that a view shows is in the address, as `#/memory?id=k3f9x2ab`.
import { Shared, useShared } from "./shared.ts";

export type Params = Record<string, string | undefined>;

interface Route {
  view: string;
  params: Params;
}

function routeInAddress(): Route {
  const [, view = "", query] = /^#\/(\w*)(?:\?(.*))?/.exec(location.hash) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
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
  history.replaceState(null, "", link);
  route.set(routeInAddress());
}

export function followAddress(): void {
  route.set(routeInAddress());
  addEventListener("hashchange", () => route.set(routeInAddress()));
}
