import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { Bases } from "../knowledge/bases.tsx";
import { PURPOSES } from "../overview/purposes.ts";
import { Empty } from "../parts/empty.tsx";
import { Page, Split } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { PastDetail } from "./detail.tsx";

export function HistoryView(): JSX.Element {
  const answer = useCall("knowledge_status", {});
  const bases = answer.data?.knowledge_bases.filter(({ unit }) => unit) ?? [];
  return (
    <Page
      title="History"
      lead={PURPOSES.history}
      aside={bases.length > 0 && <SearchBox label="Search past sessions and commits" />}
    >
      <Split panel={(id) => <PastDetail id={id} />}>
        <Loaded answer={answer}>
          {() =>
            bases.length > 0 ? (
              <Bases bases={bases} within={bases.map(({ name }) => name)} />
            ) : (
              <div class="card">
                <Empty icon="history" title="History is off" commands={["rutter memory learn"]}>
                  If you agree, Rutter reads this project's past sessions and commit messages, and you and your agents
                  can search them. They stay on this machine.
                </Empty>
              </div>
            )
          }
        </Loaded>
      </Split>
    </Page>
  );
}
