// A view takes part by marking elements: `data-key` for what a key presses, and `data-row` for what j and k visit.
import { slideTo } from "./route.ts";

const visible = (selector: string): HTMLElement[] =>
  [...document.querySelectorAll<HTMLElement>(selector)].filter((element) => element.checkVisibility());

export const focusFirstRow = (): void => visible("[data-row]")[0]?.focus();

function moveBy(step: number): void {
  const rows = visible("[data-row]");
  const focused = rows.indexOf(document.activeElement as HTMLElement);
  const at = focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent === "true");
  const row = rows[at < 0 ? 0 : at + step];
  row?.focus();
  const link = row?.getAttribute("href");
  // An open panel follows, as in a mail program.
  if (link && row?.dataset.row === "opens" && visible(".panel").length > 0) slideTo(link);
}

function inField({ key }: KeyboardEvent, field: HTMLElement): boolean {
  if (key === "Escape") field.blur();
  return key === "Escape";
}

function onPage({ key }: KeyboardEvent, target: Element): boolean {
  const isOnRow = target.matches("[data-row]");
  const step = { j: 1, k: -1, ...(isOnRow && { ArrowDown: 1, ArrowUp: -1 }) }[key];
  if (step) {
    moveBy(step);
    return true;
  }
  const [control] = visible(`[data-key="${CSS.escape(key)}"]`);
  if (control instanceof HTMLInputElement) {
    control.focus();
    control.select();
  } else control?.click();
  return control !== undefined;
}

export function listenForKeys(): void {
  document.addEventListener("keydown", (event) => {
    const { target, ctrlKey, metaKey, altKey, isComposing } = event;
    if (ctrlKey || metaKey || altKey || isComposing || document.querySelector("dialog[open]")) return;
    if (!(target instanceof HTMLElement || target instanceof SVGElement)) return;
    const isField = target instanceof HTMLElement && target.matches("input, textarea, select");
    if (isField ? inField(event, target) : onPage(event, target)) event.preventDefault();
  });
}
