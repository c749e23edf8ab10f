import type { JSX } from "preact";
import type { Status } from "../../../../features/knowledge/index.ts";
import { useQuery } from "../parts/search-box.tsx";
import { Corpus } from "./corpus.tsx";
import { Results } from "./results.tsx";

/** The bases, or what a search finds in them. With none `within`, it searches as an agent does. */
export function Bases({ bases, within = [] }: { bases: Status[]; within?: string[] }): JSX.Element {
  const query = useQuery();
  if (query) return <Results query={query} names={bases.map(({ name }) => name)} within={within} />;
  return (
    <div class="tiles wide">
      {bases.map((base) => (
        <Corpus key={base.name} base={base} />
      ))}
    </div>
  );
}
