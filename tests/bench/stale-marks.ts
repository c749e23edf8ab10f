// bun tests/bench/stale-marks.ts REPO…
// Writes notes from templates about each file that a real commit changed. Git's diff says which must be marked.
import { fingerprint, Present } from "../../src/features/memory/anchors/fingerprint.ts";

const COMMITS = 400;
/** An edit this far from a note's subject, with none of its names, is unrelated. */
const FAR = 20;

const identifiersIn = (text) => (text.match(/\w+/g) ?? []).filter((word) => /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/.test(word));
const bare = (line) => line.replace(/[\s"'`,;(){}[\]]/g, "");
const isCode = (line) =>
  !/^\s*(\/\/|\/\*|\*|#)/.test(line) && (line.match(/\w+/g) ?? []).length >= 3 && !line.includes("`");
const spread = (items, count) => items.filter((_, at) => at % Math.ceil(items.length / count) === 0);

function hunksOf(diff) {
  return diff
    .split(/^(?=@@ )/m)
    .slice(1)
    .map((hunk) => {
      const [, from, count = "1"] = /^@@ -(\d+)(?:,(\d+))?/.exec(hunk);
      const side = (sign) =>
        hunk
          .split("\n")
          .filter((line) => line.startsWith(sign))
          .map((line) => line.slice(1))
          .join("\n");
      return { from: Number(from) - 1, count: Number(count), removed: side("-"), added: side("+") };
    });
}

/** Each is a kind, a note, and whether the commit changed its subject. One that is neither changed nor far is left out. */
function* notesAbout(lines, hunks) {
  const edited = new Set(identifiersIn(hunks.map(({ removed, added }) => `${removed}\n${added}`).join("\n")));
  const places = [...lines.keys()].filter((at) => isCode(lines[at]));
  const isChanged = (at) =>
    hunks.some(({ from, count, added }) => at >= from && at < from + count && !bare(added).includes(bare(lines[at])));
  const isFar = (at) => hunks.every(({ from, count }) => at < from - FAR || at > from + count + FAR);
  const untouched = identifiersIn(lines.join("\n")).filter((name) => !edited.has(name));
  for (const mustMark of [true, false]) {
    const chosen = places.filter(mustMark ? isChanged : isFar);
    const fits = (note) => mustMark || !identifiersIn(note).some((name) => edited.has(name));
    for (const at of spread(chosen, 3)) {
      const line = lines[at].trim();
      const name = untouched[at % untouched.length] ?? "it";
      const notes = {
        "in backticks": `Mind \`${name}\` here: \`${line}\` is on purpose.`,
        "as it stands": `This is on purpose:\n\n    ${line}\n`,
      };
      for (const [kind, note] of Object.entries(notes)) if (fits(note)) yield [`Quotes a line ${kind}`, note, mustMark];
    }
    const defined = chosen.flatMap((at) =>
      identifiersIn(
        /^\s*(?:export )?(?:const|var|func|function|def|class|type) (?:\(.*?\) )?(\w+)/.exec(lines[at])?.[1] ?? "",
      ),
    );
    for (const name of spread(defined, 3))
      if (fits(name)) yield ["Names a definition", `Take care with \`${name}\`.`, mustMark];
  }
}

for (const repo of process.argv.slice(2)) {
  const git = (...args) => Bun.spawnSync(["git", "-C", repo, ...args]).stdout;
  const log = git(
    "log",
    `-${COMMITS}`,
    "--no-merges",
    "--raw",
    "--no-abbrev",
    "--diff-filter=M",
    "--format=",
    "--",
    "*.ts",
    "*.go",
    "*.py",
  );
  const counts = {};
  for (const [, from, to, path] of log.toString().matchAll(/^:\d+ \d+ (\w+) (\w+) M\t(.*)$/gm)) {
    if (/test/.test(path)) continue;
    const [before, after] = [from, to].map((blob) => git("cat-file", "blob", blob));
    const now = new Present(path, after);
    for (const [kind, note, mustMark] of notesAbout(
      before.toString().split("\n"),
      hunksOf(git("diff", "-U0", from, to).toString()),
    )) {
      counts[kind] ??= { changed: 0, missed: 0, unrelated: 0, "falsely marked": 0 };
      counts[kind][mustMark ? "changed" : "unrelated"]++;
      if (now.differsFrom(fingerprint(path, before, note)) !== mustMark)
        counts[kind][mustMark ? "missed" : "falsely marked"]++;
    }
  }
  console.log(repo);
  console.table(counts);
}
