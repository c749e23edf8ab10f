import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { whenDrawn } from "../core/drawing.ts";
import { linkWith, useRoute } from "../core/route.ts";
import { Icon } from "./icon.tsx";

interface Titled {
  title: string;
  /** Beside the title. */
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, lead, aside, children }: Titled & { lead: ComponentChildren }): JSX.Element {
  return (
    <div class="page">
      <div class="page-head">
        <div>
          <h1>{title}</h1>
          <p>{lead}</p>
        </div>
        {aside}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, aside, children }: Titled): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <div class="card-head">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

const OPEN_ROW = "[data-row][aria-current]";

export const focusPanel = (): void => document.querySelector<HTMLElement>(".panel")?.focus({ preventScroll: true });

/** The address's `id` opens a panel beside the rest, or in a narrow window in its place. */
export function Split({
  panel,
  children,
}: {
  panel(id: string): ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  const {
    params: { id },
    isSlid,
  } = useRoute();
  useLayoutEffect(() => {
    if (!id) return;
    const focused = document.activeElement as HTMLElement;
    const opener = focused.matches(OPEN_ROW) ? focused : undefined;
    if (document.querySelector(".split > .stack")?.checkVisibility() === false) scrollTo(0, 0);
    // The rest has just made room for the panel.
    else opener?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (!isSlid) focusPanel();
    // A panel that closes with the focus in it hands that back to its row.
    return () => {
      const row = opener?.isConnected ? opener : document.querySelector<HTMLElement>(OPEN_ROW);
      queueMicrotask(
        () => document.activeElement === document.body && !document.querySelector(".panel") && row?.focus(),
      );
    };
  }, [id]);
  return (
    <div class={id ? "split open" : "split"}>
      <div class="stack">{children}</div>
      {id && (
        <aside class="panel card" key={id} tabIndex={-1} aria-label="Details">
          <a class="close" href={linkWith({ id: undefined })} data-key="Escape" aria-label="Close" title="Close (Esc)">
            <Icon name="close" />
          </a>
          {panel(id)}
        </aside>
      )}
    </div>
  );
}

/** The attributes of a link that opens the panel on something. */
export function useOpener(): (id: string) => { href: string; "aria-current"?: "true"; onClick?(): void } {
  const open = useRoute().params.id;
  return (id) => ({ href: linkWith({ id }), ...(id === open && { "aria-current": "true", onClick: focusPanel }) });
}

const takeFocus = (element: HTMLElement | null): void => whenDrawn(() => element?.focus());

/** The attributes of something that has no panel, and is itself brought into view when the address's `id` names it. */
export function useTarget(id: string): { "aria-current"?: "true"; ref?: typeof takeFocus } {
  return useRoute().params.id === id ? { "aria-current": "true", ref: takeFocus } : {};
}

export function Row({ id, children }: { id: string; children: ComponentChildren }): JSX.Element {
  return (
    <li>
      <a class="row" data-row="opens" {...useOpener()(id)}>
        {children}
      </a>
    </li>
  );
}

export function Section({ title, children }: Titled): JSX.Element {
  return (
    <section class="section" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          !!value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
