import type { JSX } from "preact";
import { linkWith } from "../core/route.ts";
import { useCall } from "../core/use-call.ts";
import { capitalised, listed, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Command } from "../parts/command.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Output } from "../parts/output.tsx";
import { idIn } from "./ids.ts";

const FILES_LISTED = 30;

function Onward({ command, label }: { command: string | null; label: string }): JSX.Element | null {
  return command ? (
    <a class="link" href={linkWith({ id: idIn(command) })}>
      {label}
    </a>
  ) : null;
}

export function PastDetail({ id }: { id: string }): JSX.Element {
  return (
    <Loaded answer={useCall("knowledge_show", { id })}>
      {({ path, steps, earlier, later }) => {
        const isCommit = steps[0]?.role === "commit";
        return (
          <>
            <div class="meta">{[steps[0]?.agent, steps[0]?.branch].filter(Boolean).join(", on ")}</div>
            <h2>
              {isCommit ? "Commit" : "Session"} <code>{shortActor(path)}</code>
            </h2>
            <Onward command={earlier} label="Earlier steps" />
            <ol class="timeline steps-taken">
              {steps.map(({ role, date, text, files, asked }, at) => (
                <li key={at} aria-current={asked ? "step" : undefined}>
                  <div class="meta">
                    <strong>{capitalised(role)}</strong>
                    <Ago at={date} />
                  </div>
                  {text && (role === "command" ? <Output text={text} /> : <p class="text">{text}</p>)}
                  {files.length > 0 && <code class="quiet">{listed(files, FILES_LISTED)}</code>}
                </li>
              ))}
            </ol>
            <Onward command={later} label="Later steps" />
            {isCommit && <Command text={`git show ${path.slice(0, 12)}`} />}
          </>
        );
      }}
    </Loaded>
  );
}
