import type { JSX } from "preact";
import { PURPOSES } from "../overview/purposes.ts";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Page, Split } from "../parts/layout.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { MemoryDetail } from "./detail.tsx";
import { Memories } from "./lists.tsx";
import { Pushes } from "./pushes.tsx";
import { Rehearsal } from "./rehearsal.tsx";

const TABS = { memories: "Memories", pushes: "Pushed", why: "Try a prompt" };
const SEARCHES = { memories: "Search memories", pushes: undefined, why: "Type a prompt" };
const LISTS = { memories: Memories, pushes: Pushes, why: Rehearsal };

export function MemoryView(): JSX.Element {
  const tab = useChoice("tab", TABS);
  const [List, search] = [LISTS[tab], SEARCHES[tab]];
  return (
    <Page title="Memory" lead={PURPOSES.memory} aside={search && <SearchBox key={tab} label={search} />}>
      <Choices label="Memory" look="tabs" param="tab" options={TABS} clears={["q", "show", "id"]} />
      <Split panel={(id) => <MemoryDetail id={id} />}>
        <List />
      </Split>
    </Page>
  );
}
