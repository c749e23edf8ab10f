import type { JSX } from "preact";
import { linkWith, type Params, useRoute } from "../core/route.ts";

type Labels = Record<string, string>;

/** The one that the address names, or else the first. */
export function useChoice<Options extends Labels>(param: string, options: Options): keyof Options & string {
  const named = useRoute().params[param];
  return named !== undefined && Object.hasOwn(options, named) ? named : (Object.keys(options)[0] as string);
}

interface Props {
  label: string;
  param: string;
  options: Labels;
  look: "tabs" | "chips";
  /** Parameters that mean nothing after the choice has changed. */
  clears?: string[];
}

export function Choices({ label, param, options, look, clears = [] }: Props): JSX.Element {
  const chosen = useChoice(param, options);
  const cleared: Params = Object.fromEntries(["page", ...clears].map((name) => [name, undefined]));
  return (
    <nav class={look} aria-label={label}>
      {Object.entries(options).map(([value, text], at) => (
        <a
          key={value}
          href={linkWith({ ...cleared, [param]: at > 0 ? value : undefined })}
          aria-current={value === chosen ? "true" : undefined}
        >
          {text}
        </a>
      ))}
    </nav>
  );
}
