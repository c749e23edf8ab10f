import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { counted, listed, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Command } from "../parts/command.tsx";
import { Facts, Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Output } from "../parts/output.tsx";
import { Legend } from "../parts/states.tsx";
import { statesOf } from "./states.ts";

const FILES_SHOWN = 50;

export function CheckpointDetail({ id }: { id: string }): JSX.Element {
  return (
    <Loaded answer={useCall("undo_show", { id })}>
      {(entry) => {
        const { kind, label, why, message, command, actor, at, root, files, isRestored, restore } = entry;
        return (
          <>
            <div class="meta">
              <code>{entry.id}</code>
              <Ago at={at} />
            </div>
            <h2>
              <code>{listed(files.map(({ path }) => path))}</code>
            </h2>
            <Legend of="checkpoint" shown={statesOf(entry)} />
            <Facts
              of={{
                [kind === "undone" ? "Rule" : "Cause"]: why !== command && why,
                "Rule says": message && <span class="text">{message}</span>,
                Command: command && <code class="text">{command}</code>,
                By: shortActor(actor),
                Worktree: <code>{root}</code>,
                Restoring: !isRestored && label,
                "To restore": !isRestored && <Command text={`rutter undo restore ${entry.id}`} />,
                "To take it back": restore && <Command text={`rutter undo restore ${restore}`} />,
                "To delete": <Command text={`rutter undo drop ${entry.id}`} />,
              }}
            />
            <Section title={isRestored ? "How the files differ from it now" : "What restoring would change"}>
              {files.slice(0, FILES_SHOWN).map(({ path, diff, remark }) => (
                <div key={path} class="changed">
                  <span>
                    <code>{path}</code>
                    {remark && `: ${remark}`}
                  </span>
                  {diff && <Output text={diff} isDiff />}
                </div>
              ))}
              {files.length > FILES_SHOWN && (
                <p class="quiet">
                  And {counted(files.length - FILES_SHOWN, "more file")}, which <code>rutter undo show {entry.id}</code>{" "}
                  prints.
                </p>
              )}
            </Section>
          </>
        );
      }}
    </Loaded>
  );
}
