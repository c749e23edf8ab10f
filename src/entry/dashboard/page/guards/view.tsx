import type { JSX } from "preact";
import { PURPOSES } from "../overview/purposes.ts";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Page, Split } from "../parts/layout.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { Log, Overrides } from "./log.tsx";
import { OverTime } from "./over-time.tsx";
import { Rules } from "./rules.tsx";
import { Undone, UndoneDetail } from "./undone.tsx";

const TABS = { decisions: "Decisions", overrides: "Overrides", rules: "Project rules", undone: "Undo" };

export function GuardsView(): JSX.Element {
  const tab = useChoice("tab", TABS);
  return (
    <Page
      title="Guards"
      lead={PURPOSES.guards}
      aside={<SearchBox key={tab} label={`Search ${TABS[tab].toLowerCase()}`} />}
    >
      <Choices label="Guards" look="tabs" param="tab" options={TABS} clears={["q", "show", "id"]} />
      {tab === "decisions" && (
        <>
          <OverTime />
          <Log />
        </>
      )}
      {tab === "overrides" && <Overrides />}
      {tab === "rules" && <Rules />}
      {tab === "undone" && (
        <Split panel={(id) => <UndoneDetail id={id} />}>
          <Undone />
        </Split>
      )}
    </Page>
  );
}
