import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { PURPOSES } from "../overview/purposes.ts";
import { Page, Split } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Notice } from "../parts/notice.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { Checks, runIn } from "./checks.tsx";
import { Claims } from "./claims.tsx";
import { FileDetail, Files, fileIn } from "./files.tsx";
import { RunDetail } from "./run.tsx";
import { XrayCard } from "./xray.tsx";

export function EvidenceView(): JSX.Element {
  const report = useCall("report", {});
  const panel = (id: string): JSX.Element => {
    const seq = runIn(id);
    return seq ? (
      <RunDetail seq={seq} />
    ) : (
      <Loaded answer={report}>{(xray) => <FileDetail xray={xray} path={fileIn(id)} />}</Loaded>
    );
  };
  const { data } = report;
  return (
    <Page
      title="Evidence"
      lead={PURPOSES.evidence}
      aside={!!data?.files.length && <SearchBox label="Search changed files" />}
    >
      <Split panel={panel}>
        {data?.ledger_damage && <Notice tone="bad">{data.ledger_damage}</Notice>}
        <Loaded answer={report}>{(xray) => <XrayCard xray={xray} />}</Loaded>
        <div class="columns">
          {!!data?.files.length && <Files xray={data} />}
          <div class="stack">
            <Checks standings={data?.checks ?? []} />
            {!!data?.claims.length && <Claims claims={data.claims} />}
          </div>
        </div>
      </Split>
    </Page>
  );
}
