import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { OutputOf } from "./core/api.ts";
import { linkTo } from "./core/route.ts";
import { useShared } from "./core/shared.ts";
import { isDark, toggleTheme } from "./core/theme.ts";
import { capitalised, counted } from "./core/words.ts";
import { Help } from "./help.tsx";
import { placeOf } from "./overview/places.ts";
import { Icon, type IconName } from "./parts/icon.tsx";
import { FEATURE_VIEWS } from "./views.ts";

const NAMES: IconName[] = ["overview", ...FEATURE_VIEWS.map(({ name }) => name)];

export function Sidebar({ current, status }: { current: string; status?: OutputOf<"status"> }): JSX.Element {
  const [showsHelp, setShowsHelp] = useState(false);
  const dark = useShared(isDark);
  const otherTheme = dark ? "Light theme" : "Dark theme";
  return (
    <header class="sidebar">
      <div class="brand">
        <img src="/icon.svg" alt="Rutter" width="32" height="32" />
        <div>
          <strong class="clip">{status?.project.name ?? "Rutter"}</strong>
          <span class="clip">{status?.project.branch}</span>
        </div>
      </div>
      <nav aria-label="Views">
        {NAMES.map((name, at) => {
          const needs = status?.needs.filter((need) => placeOf(need).view === name) ?? [];
          return (
            <a
              key={name}
              href={linkTo(name)}
              data-key={at + 1}
              aria-current={name === current ? "page" : undefined}
              title={`${capitalised(name)} (${at + 1})`}
            >
              <Icon name={name} />
              <span class="label">{capitalised(name)}</span>
              {needs.length > 0 && (
                <span
                  class={`count ${needs.some(({ isUrgent }) => isUrgent) ? "bad" : "warn"}`}
                  role="img"
                  aria-label={`${counted(needs.length, "thing needs", "things need")} you`}
                >
                  {needs.length}
                </span>
              )}
            </a>
          );
        })}
      </nav>
      <div class="tools">
        <button type="button" data-key="t" onClick={toggleTheme} aria-label={otherTheme}>
          <Icon name={dark ? "sun" : "moon"} />
          <span class="label">{otherTheme}</span>
          <kbd>t</kbd>
        </button>
        <button type="button" data-key="?" onClick={() => setShowsHelp(true)} aria-label="Keys">
          <Icon name="keys" />
          <span class="label">Keys</span>
          <kbd>?</kbd>
        </button>
      </div>
      {showsHelp && <Help onClose={() => setShowsHelp(false)} />}
    </header>
  );
}
