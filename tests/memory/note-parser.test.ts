import { expect, test } from "bun:test";
import fc from "fast-check";
import { linesOf } from "../../src/features/memory/importing/foreign.ts";
import { notesIn } from "../../src/features/memory/importing/notes/read.ts";
import { standingOf } from "../../src/features/memory/importing/notes/status.ts";
import { anyText, holds } from "../support/property.ts";

async function read(text, file = "/p/notes.md") {
  const { decisions, lessons } = await notesIn(text, file);
  return [...decisions, ...lessons];
}

test.each([
  ["a bare glob", '---\ndescription: "Billing rules"\nglobs: **/*\n---\n# A\n\nB.\n\n# C\n\nD.', ["Billing rules"]],
  ["two blocks", "---\npermalink: x\n---\n\n---\ndescription: Flush it\n---\n\nRun make.", ["Flush it"]],
  ["a block that is not closed", "---\ndescription: Flush it\n\nRun make.\n\n---\n\nThen wait.", ["Flush it"]],
  ["a folded value", "\n---\ndescription: >\n  Flush\n  it\nglobs: *.py\n---\nRun make.", ["Flush it"]],
  ["quotes inside quotes", '---\ndescription: "Say "no" twice"\n---\nBody.', ['Say "no" twice']],
  ["TOML", '+++\ntitle = "Caches"\n+++\nFlush them.', ["Caches: Flush them."]],
  ["rules that are no front matter", "---\n\nUse the VPN.\n\n---\n", ["Use the VPN."]],
  ["CR alone", "# A\r\rOne.\r\r# B\r\rTwo.\r", ["A: One.", "B: Two."]],
  ["a subheading", "## Tests\n\n#### Rules\n\n- Use **the** [factories](f.md).", ["Tests: Use the factories."]],
  ["a table", "# Ports\n\n| Name | Port |\n|---|---|\n| web | `80` |", ["Ports: web, 80"]],
  [
    "HTML",
    "# <b>Hi</b>\n\n<!-- a\n\nb -->\n<details>\n\n> [!NOTE]\n> Use `<br>` and List<T>.",
    ["Hi: Use <br> and List<T>."],
  ],
  [
    "names like emphasis",
    "Edit __init__.py, src/**/*.ts and lib/**/*.js.",
    ["Edit __init__.py, src/**/*.ts and lib/**/*.js."],
  ],
  [
    "a log of decisions",
    "## ADR-1: Use Room for all storage\n\n**Status:** Accepted\n\n## ADR-2: Poll\n\n**Decision:** Every second.\n\n## Open\n\nCaching.",
    ["Use Room for all storage", "Poll: Every second.", "Open: Caching."],
  ],
])("the gists of notes with %s", async (_, text, gists) => {
  expect((await read(text)).map(({ gist }) => gist)).toEqual(gists);
});

test.each([
  ["✅ **Accepted** (was proposed in May)", "current"],
  ["Accepted. Supersedes the rejected ADR 3", "current"],
  ["2020-01-02 Proposed\n2020-03-04 Accepted", "current"],
  ["- [x] Accepted\n- [ ] Rejected", "current"],
  ["Accepted, and may be superseded by ADR 9", "current"],
  ["Accepted\n\nOpen questions remain.", "current"],
  ["~~Accepted~~ Deprecated", "not in force"],
  ["Not accepted", "not in force"],
  ["Under review", "not in force"],
  ["Abgelehnt", "not in force"],
  ["Accepted\n\nSuperseded by ADR 9", "superseded"],
  ["Superseded in part by ADR 9", "partly superseded"],
  ["Accepted.\n\nOverridden by [Quotas](67-quotas.md)", "superseded"],
  ["Superseded by [9. Read-only replicas](9.md)", "superseded"],
  ["Baking", "unknown"],
])("the status %j is %s", (status, standing) => {
  expect(standingOf(status)[0]).toBe(standing);
});

const PLACES = [
  (status, rest) => `---\nStatus: ${status}\n---\n${rest("")}`,
  (status, rest) => rest(`## Status\n\n${status}`),
  (status, rest) => rest(`Status\n------\n\n**${status}**`),
  (status, rest) => rest(`## Status: ${status}`),
  (status, rest) => rest(`* Status: ${status}\n* Date: 2020-01-01`),
  (status, rest) => rest(`- **Status:** ${status}`),
  (status, rest) => rest(`> **Status**: ${status}`),
  (status, rest) => rest(`**Status:**\n\n${status}`),
  (status, rest) => rest(`| | |\n|-|-|\n| Status | ${status} |\n| Superseded by: | N/A |`),
  (status, rest) => rest(`| Status | ${status} |\n|-|-|\n| Date | today |`),
  (status, rest) => rest(`| Status | Date |\n|-|-|\n| ${status} | today |`),
];
const STATUSES = { Accepted: "current", rejected: "not in force", "Superseded by [B](b.md)": "superseded" };
const lineEnds = fc.constantFrom("\n", "\r\n", "\r");

test("a record is one decision with its status, wherever that stands and however it is saved", async () => {
  const titles = fc.constantFrom("# ", "# 7. ", "# ADR-007: ", "# ADR 7 — ");
  const statuses = fc.constantFrom(...Object.keys(STATUSES));
  await holds(
    fc.asyncProperty(fc.constantFrom(...PLACES), statuses, titles, lineEnds, async (place, status, title, end) => {
      const rest = (top) =>
        `${title}Queues\n\n${top}\n\n## Context\n\n\`\`\`yaml\nstatus: draft\n\`\`\`\n\n## Decision\n\nWe use *Kafka*.\n`;
      expect(await read(place(status, rest).replaceAll("\n", end))).toMatchObject([
        { gist: "Queues: We use Kafka.", standing: STATUSES[status] },
      ]);
    }),
  );
});

test("any text gives notes that can be stored, each with its own label and a gist without markup", async () => {
  const starts = ["", "# ", "## ADR-1 ", "#### ", "- ", "> ", "| ", "**", "`", "description: ", "title: '", "Status: "];
  const wholes = ["---", "+++", "```", "", "## Decision", "## Context", "<!--", "|-|-|"];
  const line = fc.oneof(
    fc.tuple(fc.constantFrom(...starts), anyText).map((parts) => parts.join("")),
    fc.constantFrom(...wholes),
  );
  const files = fc.constantFrom("/p/notes.md", "/p/adr/0001-a.md", "/p/adr/1.md", "/p/MEMORY.md");
  await holds(
    fc.asyncProperty(fc.array(line, { maxLength: 20 }), lineEnds, files, async (lines, end, file) => {
      const notes = await read(lines.join(end), file);
      linesOf({ records: notes.map(({ gist, content }) => ({ place: "", fields: { gist, content } })), owns: [] });
      expect(new Set(notes.map(({ label }) => label)).size).toBe(notes.length);
      for (const { gist } of notes) expect(gist).not.toMatch(/^#+ |`|\n/);
    }),
    1500,
  );
});
