import type { JSX } from "preact";
import { Dialog } from "./parts/dialog.tsx";

const KEYS: Record<string, [keys: string[], meaning: string][]> = {
  Everywhere: [
    [["1–9"], "Go to a view"],
    [["/"], "Search"],
    [["j", "k"], "Next and previous row"],
    [["↓", "↑"], "The same, from a row"],
    [["Enter"], "Open the row"],
    [["Esc"], "Leave a field, or close"],
    [["t"], "Light or dark"],
  ],
  "An open memory": [
    [["e"], "Edit"],
    [["Ctrl", "Enter"], "Save the edit"],
    [["c"], "Confirm that it holds"],
    [["p"], "Pin or unpin"],
    [["s"], "Share"],
    [["x"], "Retire"],
  ],
};

export function Help({ onClose }: { onClose(): void }): JSX.Element {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <div class="keys">
        {Object.entries(KEYS).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {rows.map(([keys, meaning]) => (
                <div key={meaning}>
                  <dt>{meaning}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <div class="actions end">
        <button type="button" class="button" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
