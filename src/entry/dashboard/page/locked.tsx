import type { JSX } from "preact";
import type { Connection } from "./core/connection.ts";
import { Command } from "./parts/command.tsx";

type Why = Exclude<Connection, "open">;

const WORDS: Record<Why, [title: string, advice: string]> = {
  "no-token": [
    "This page needs its token",
    "Open the whole address that the dashboard printed in your terminal, with the part after the #. Or start one:",
  ],
  refused: [
    "This token is from another run",
    "The dashboard makes a new token each time that it starts. Open the address that it printed last, or start one:",
  ],
  stopped: [
    "The dashboard has stopped",
    "Your agents are not affected, and this tab keeps any unsaved edit. To start it again:",
  ],
};

export function Locked({ why }: { why: Why }): JSX.Element {
  const [title, advice] = WORDS[why];
  return (
    <main class="locked">
      <div class="empty" role="alert">
        {why !== "stopped" && <img src="/icon.svg" alt="" width="48" height="48" />}
        <h1>{title}</h1>
        <p>{advice}</p>
        <Command text="rutter dashboard --open" />
      </div>
    </main>
  );
}
