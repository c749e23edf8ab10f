import { Shared } from "./shared.ts";
import { keep, recall } from "./storage.ts";

const THEME = "theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const isDark = new Shared(false);

function show(): void {
  const chosen = recall("localStorage", THEME);
  isDark.set(chosen ? chosen === "dark" : systemIsDark.matches);
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
}

export function applyTheme(): void {
  show();
  systemIsDark.addEventListener("change", show);
}

/** Going back to the system's own theme follows the system again. */
export function toggleTheme(): void {
  const wantsDark = !isDark.value;
  keep("localStorage", THEME, wantsDark === systemIsDark.matches ? undefined : wantsDark ? "dark" : "light");
  show();
}
