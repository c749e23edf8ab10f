import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { PURPOSES } from "../overview/purposes.ts";
import { Page, Split } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Notice } from "../parts/notice.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { Checks } from "./checks.tsx";
import { Claims } from "./claims.tsx";
import { FileDetail, Files } from "./files.tsx";
import { checkIn, fileIn, runIn } from "./ids.ts";
import { LatestFailure, RunDetail } from "./run.tsx";
import { XrayCard } from "./xray.tsx";

export function EvidenceView(): JSX.Element {
  const report = useCall("report", {});
  const panel = (id: string): JSX.Element => {
    const [seq, check] = [runIn(id), checkIn(id)];
    if (seq) return <RunDetail seq={seq} />;
    if (check) return <LatestFailure name={check} />;
    return <Loaded answer={report}>{(xray) => <FileDetail xray={xray} path={fileIn(id)} />}</Loaded>;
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
