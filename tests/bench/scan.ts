import { mkdirSync } from "node:fs";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { documentSet } from "./document-sets.ts";
import { msOf } from "./projects.ts";
import { interleaved, median } from "./timing.ts";
import { PEERS, pythonPeer } from "./zikaron.ts";

const shown = (ms) => `${ms.toFixed(1)} ms`;

export async function scanBench({ dataDir, withPeer }) {
  if (!dataDir) return console.log("\nThe scan needs the document sets in --data.");
  const hyodo = withPeer && pythonPeer("hyodo", "4.22.4");
  mkdirSync(PEERS, { recursive: true });
  const rows = [];
  for (const name of ["gitbugs", "scifact"]) {
    await using box = new Sandbox({ model: false, under: PEERS });
    const { files } = documentSet(name, dataDir);
    for (const { path, text } of files) box.write(`files/${path}`, text);
    const taken = await interleaved(Array.from({ length: 7 }), {
      rutter: () => msOf(box, [BINARY, "scan", "files"]),
      hyodo: () => (hyodo ? msOf(box, [hyodo, "safe", "files", "--max-files", "0"]) : Number.NaN),
    });
    rows.push({
      set: name,
      files: files.length,
      rutter: shown(median(taken.rutter)),
      hyodo: shown(median(taken.hyodo)),
      ratio: (median(taken.hyodo) / median(taken.rutter)).toFixed(1),
    });
  }
  console.log("\nScanning a folder. Target: 10 times as fast.");
  console.table(rows);
}
