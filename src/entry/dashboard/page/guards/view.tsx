import type { JSX } from "preact";
import { PURPOSES } from "../overview/purposes.ts";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Page } from "../parts/layout.tsx";
import { SearchBox, useQuery } from "../parts/search-box.tsx";
import { Approvals } from "./approvals.tsx";
import { Log, Overrides } from "./log.tsx";
import { OverTime } from "./over-time.tsx";
import { Rules } from "./rules.tsx";

const TABS = { decisions: "Decisions", overrides: "Overrides", rules: "Project rules" };

export function GuardsView(): JSX.Element {
  const tab = useChoice("tab", TABS);
  const query = useQuery();
  return (
    <Page
      title="Guards"
      lead={PURPOSES.guards}
      aside={<SearchBox key={tab} label={`Search ${TABS[tab].toLowerCase()}`} />}
    >
      <Choices label="Guards" look="tabs" param="tab" options={TABS} clears={["q", "show", "id"]} />
      {tab === "decisions" && (
        <>
          <Approvals />
          {!query && <OverTime />}
          <Log />
        </>
      )}
      {tab === "overrides" && <Overrides />}
      {tab === "rules" && <Rules />}
    </Page>
  );
}
