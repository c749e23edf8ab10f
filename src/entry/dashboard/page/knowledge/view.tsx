import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { PACE, useCall } from "../core/use-call.ts";
import { PURPOSES } from "../overview/purposes.ts";
import { Empty } from "../parts/empty.tsx";
import { Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { Bases } from "./bases.tsx";

export function KnowledgeView(): JSX.Element {
  const [isBuilding, setIsBuilding] = useState(false);
  const answer = useCall("knowledge_status", {}, isBuilding ? PACE.live : PACE.steady);
  const bases = answer.data?.knowledge_bases ?? [];
  useEffect(() => setIsBuilding(bases.some(({ state }) => state === "indexing")), [bases]);
  return (
    <Page
      title="Knowledge"
      lead={PURPOSES.knowledge}
      aside={bases.length > 0 && <SearchBox label="Search documents and code" />}
    >
      <Loaded answer={answer}>
        {() =>
          bases.length === 0 ? (
            <div class="card">
              <Empty
                icon="knowledge"
                title="No knowledge bases yet"
                commands={['rutter knowledge add docs --path docs --description "Design notes"']}
              >
                A knowledge base is a folder of documents or code that agents search by meaning, phrase or identifier.
                It follows its files by itself.
              </Empty>
            </div>
          ) : (
            <Bases bases={bases} />
          )
        }
      </Loaded>
    </Page>
  );
}
