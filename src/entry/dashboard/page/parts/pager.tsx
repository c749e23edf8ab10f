import type { JSX } from "preact";
import { linkWith, useRoute } from "../core/route.ts";
import { grouped } from "../core/words.ts";

export const PAGE_SIZE = 50;

/** How many rows the address's page passes over. */
export function useOffset(): number {
  const page = Number(useRoute().params.page);
  return Number.isSafeInteger(page) && page > 1 ? (page - 1) * PAGE_SIZE : 0;
}

export const pageOf = <Item,>(items: Item[], offset: number): Item[] => items.slice(offset, offset + PAGE_SIZE);

export function Pager({ total }: { total: number }): JSX.Element | null {
  const offset = useOffset();
  const [page, last] = [offset / PAGE_SIZE + 1, Math.ceil(total / PAGE_SIZE)];
  if (page === 1 && last <= 1) return null;
  const step = (to: number, text: string): JSX.Element => (
    <a
      class="button"
      href={linkWith({ page: to > 1 ? `${to}` : undefined })}
      onClick={({ currentTarget }) => currentTarget.closest(".card")?.scrollIntoView()}
    >
      {text}
    </a>
  );
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        {page > last ? "Past the end" : `${grouped(offset + 1)}–${grouped(Math.min(total, offset + PAGE_SIZE))}`} of{" "}
        {grouped(total)}
      </span>
      {page > 1 && step(Math.min(page - 1, last), "Previous")}
      {page < last && step(page + 1, "Next")}
    </nav>
  );
}
