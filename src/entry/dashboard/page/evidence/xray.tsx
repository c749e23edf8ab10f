import type { JSX } from "preact";
import type { FileState, Xray } from "../../../../features/evidence/index.ts";
import { linkWith, useRoute } from "../core/route.ts";
import { counted, grouped } from "../core/words.ts";
import { Empty } from "../parts/empty.tsx";
import { Card } from "../parts/layout.tsx";
import { Legend, TONES } from "../parts/states.tsx";
import { useChosenFiles } from "./chosen-files.ts";
import { FileMap } from "./file-map.tsx";
import { flagsOf } from "./flags.ts";

/** More would be too small to point at. */
const TILES = 1200;

const STATES = Object.keys(TONES.file) as FileState[];

function Counts({ counts }: Pick<Xray, "counts">): JSX.Element {
  const { show } = useRoute().params;
  return (
    <nav class="chips" aria-label="Which files">
      {STATES.map((state) => (
        <a
          key={state}
          href={linkWith({ show: state === show ? undefined : state, page: undefined })}
          aria-current={state === show ? "true" : undefined}
        >
          <span class={`dot ${TONES.file[state]}`} /> {grouped(counts[state])} {state}
        </a>
      ))}
    </nav>
  );
}

function Trail({ folder }: { folder: string }): JSX.Element {
  const names = folder.split("/").filter(Boolean);
  return (
    <nav class="trail" aria-label="Folder">
      {["All files", ...names].map((name, depth) => (
        <a
          key={depth}
          href={linkWith({
            folder: names
              .slice(0, depth)
              .map((step) => `${step}/`)
              .join(""),
            page: undefined,
          })}
        >
          {name}
        </a>
      ))}
    </nav>
  );
}

export function XrayCard({ xray }: { xray: Xray }): JSX.Element {
  const { folder = "" } = useRoute().params;
  const files = useChosenFiles(xray);
  if (xray.files.length === 0)
    return (
      <Card title="Merge X-Ray">
        <Empty
          icon="evidence"
          title={`${xray.prose.length > 0 ? "Only prose" : "No file"} has changed since ${xray.base.ref}`}
          commands={["rutter check"]}
        >
          Each file that this branch changes is drawn here, coloured by whether a check has passed on it as it is now.
        </Empty>
      </Card>
    );
  return (
    <Card
      title={`Merge X-Ray: ${counted(xray.files.length, "file")} changed since ${xray.base.ref}`}
      aside={<Counts counts={xray.counts} />}
    >
      <div class="card-body">
        {folder && <Trail folder={folder} />}
        {files.length > 0 ? (
          <FileMap files={files.slice(0, TILES)} folder={folder} />
        ) : (
          <p class="quiet">No changed file matches.</p>
        )}
        <p class="quiet small">
          {files.length > TILES &&
            `The ${grouped(TILES)} of ${grouped(files.length)} files that most need review. Choose a folder or a state for the rest. `}
          {files.some((file) => flagsOf(file).length > 0) &&
            "A corner mark means weakened tests, untested lines, or a change outside its claim. "}
          This is evidence, not proof: a weak test passes too.
        </p>
      </div>
      <Legend of="file" shown={STATES} />
    </Card>
  );
}
