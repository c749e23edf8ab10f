import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import fc from "fast-check";
import { findProject } from "../../src/core/project/project.ts";
import { OutputReader, resultsIn } from "../../src/core/runners/output.ts";
import { Tree } from "../../src/core/worktree/tree.ts";
import { Worktree } from "../../src/core/worktree/worktree.ts";
import { missedIn } from "../../src/features/evidence/checks/coverage.ts";
import { resultsInJunit } from "../../src/features/evidence/checks/junit.ts";
import { Ledger } from "../../src/features/evidence/ledger/ledger.ts";
import { allDamage } from "../../src/features/evidence/ledger/verify.ts";
import { asMarkdown } from "../../src/features/evidence/report/formats.ts";
import { anyText, holds } from "../support/property.ts";
import { Sandbox } from "../support/sandbox.ts";

const SUMMARIES = [
  "=== 2 passed, 1 skipped in 0.1s ===",
  "ℹ pass 3",
  "--- FAIL: TestA (0.00s)",
  "test result: ok. 4 passed; 0 failed; 1 ignored; 0 measured",
  "Ran 2 tests in 0.1s",
  "OK (skipped=1)",
];

test("counts do not depend on how the output is cut, coloured or ended", () =>
  holds(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...SUMMARIES), fc.lorem())),
      fc.integer({ min: 1, max: 20 }),
      (lines, size) => {
        const bytes = Buffer.from(lines.map((line) => `\x1b[32m${line}\x1b[0m`).join("\r\n"));
        const counter = new OutputReader();
        for (let at = 0; at < bytes.length; at += size) counter.add(bytes.subarray(at, at + size));
        expect(counter.end()).toEqual(resultsIn(lines.join("\n")));
      },
    ),
  ));

test("no text makes a report's reader throw, or count what is not there", () =>
  holds(
    fc.property(
      anyText,
      (text) => resultsInJunit([text]) === undefined && Object.keys(missedIn(text, String)).length === 0,
    ),
  ));

test("any text in a Markdown report is one cell of plain text", () =>
  holds(
    fc.property(
      anyText,
      fc.constantFrom("[a](b)", "<b>", "`", "|", "**a**", "&amp;", "http://a.test"),
      (text, markup) => {
        const html = Bun.markdown.html(
          asMarkdown({
            title: "t",
            summary: [],
            tables: [
              {
                title: "t",
                rows: [
                  ["a", "b"],
                  [`x${text}${markup}`, "end"],
                ],
              },
            ],
            closing: "",
          }),
        );
        expect(html).toMatch(/<td>[^<]*<\/td>\s*<td>end<\/td>/);
      },
    ),
  ));

test("a digest follows the files' content alone, whatever git has staged or committed", async () => {
  await using box = new Sandbox({ model: false });
  const project = findProject(box.repo);
  const name = fc.constantFrom("a", "b c", "d/é");
  const step = fc.oneof(
    fc.tuple(name, fc.constantFrom("1", "2", null)),
    fc
      .constantFrom(
        ["add", "-A"],
        ["commit", "-qm", "x", "--allow-empty"],
        ["rm", "-rq", "--cached", "--force", "--ignore-unmatch", "."],
      )
      .map((args) => ({ args })),
  );
  const [files, digests] = [new Map(), new Map()];
  let earlier = { snapshot: (await Tree.of(new Worktree(project))).snapshot, files: new Map() };
  await holds(
    fc.asyncProperty(fc.array(step, { maxLength: 3 }), async (steps) => {
      for (const one of steps) {
        if (one.args) box.git(...one.args);
        else if (one[1] === null) rmSync(box.path(one[0]), { force: true });
        else box.write(...one);
        if (!one.args) files.set(...one);
      }
      const tree = await Tree.of(new Worktree(project));
      const content = JSON.stringify([...files].filter(([, text]) => text).sort());
      const digest = tree.digest({ on: [], ignore: [] });
      expect([digests.getOrInsert(content, digest), digests.getOrInsert(digest, content)]).toEqual([digest, content]);
      const differing = [...files.keys()].filter((path) => files.get(path) !== (earlier.files.get(path) ?? null));
      expect(tree.changedSince(earlier.snapshot).map(({ path }) => path)).toEqual(differing.sort());
      earlier = { snapshot: tree.snapshot, files: new Map(files) };
    }),
    120,
  );
});

test("a ledger gives back any text, and a change to any field of any entry is found", async () => {
  await using box = new Sandbox({ model: false });
  box.write(".git/rutter/.keep", "");
  const ledger = new Ledger(findProject(box.repo));
  ledger.db.run("DROP TRIGGER entry_is_fixed; PRAGMA synchronous = OFF");
  const field = fc.constantFrom("at", "kind", "actor", "session", "subject", "facts", "text_digest", "before", "hash");
  holds(
    fc.property(anyText, field, fc.nat(), (text, column, pick) => {
      const [seq] = ledger.append([
        { kind: "event", actor: "a", subject: text.replaceAll("\0", ""), facts: { text }, text: { text } },
      ]);
      expect([ledger.textOf(ledger.entries("seq = ?", [seq])[0]), allDamage(ledger)]).toEqual([{ text }, []]);
      ledger.db.run(`BEGIN; UPDATE entry SET ${column} = ${column} || '1' WHERE seq = ${1 + (pick % seq)}`);
      expect(allDamage(ledger)[0].seq).toBe(1 + (pick % seq));
      ledger.db.run("ROLLBACK");
    }),
    80,
  );
  ledger.close();
});
