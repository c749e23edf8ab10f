// Every command here is a string to analyse. None is ever run.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { placesFiles } from "../../src/core/shell/git-runs.ts";
import { commandLine } from "../../src/core/shell/quoting.ts";
import { wordsOfCommand } from "../../src/core/shell/syntax.ts";
import { analyse } from "../../src/core/shell/walk.ts";
import { checksNothing, readCommand } from "../../src/features/evidence/checks/reading.ts";

const effectsOf = (command) => analyse(command, { cwd: "/p", root: "/p", home: "/h", env: {}, scratchDirs: [] });
const onlyReads = (command) => effectsOf(command).runs.every((run) => run.onlyReads);

test.each([
  "cat a | sort -k2 | uniq -c -f 1 | head -3",
  "/usr/bin/grep -rn $PATTERN src",
  "cat a > b",
  "sed -n '/we/,/[/]w/p;$=' a",
  "sed -e 's/[/]w/w x/gI' -e 'y/we/ew/' -e '1a we' -e ':w' -e 'bw' a",
  "sed -n 'w /dev/stdout' a",
  `awk -F: '$3 > 5 && /a|b/ { print ($1 > 2), "a > b | system" }' a`,
  `awk '{ print > "/dev/stderr" }' a`,
  "xxd -l 16 -ps a",
  "rg x -- $DIR",
  'find . -name "$NAME" -exec grep -l x {} + | xargs wc -l',
  "env A=1 timeout 5 sudo nice time sh -c 'ls; cd src'",
  "command -v node && node --version && mkdir -p out",
  "curl -s -o /dev/null https://example.com | jq .a | tee",
  "git -C web -c color.ui=never log -p && git add -A && git fetch && git push && git tag v1",
  "git stash list; git worktree list; git config --get a.b; git restore --staged a; git reset HEAD~1; git clean -xn",
  "gh pr view 1; gh api repos/a/b; go doc fmt; go env GOPATH; gofmt -l .; docker ps; npm ls; pip list",
])("%j only reads", (command) => expect(onlyReads(command)).toBe(true));

test.each(
  [
    [
      "uniq -c a out",
      "uniq - out",
      "xxd -r -c 8 a out",
      "sort -uo out a",
      "shuf --output=out a",
      "iconv -f l1 -o out a",
    ],
    ["sed -n 'w out' a", "sed '/x/{s/a/b/gw out\n}' a", "sed -e p -e '$W out' a", "sed -n '\\,x,Iw out' a"],
    [`awk '{ print $1, $2 > "out" }' a`, `awk '{ printf("%s", $1) >> "out"; }' a`, "awk -v f=out '{print > f}' a"],
    ["tree -o out", "find . -fprint out", "find . -fls out", "find . -fprintf out %p", "ls | less -o out"],
    ["git diff --output=out", "git log -m --output out", "git -C web show --output=../out", "sdiff -o out a b"],
    ["base64 -i a -o out", "/usr/bin/time -o out ls", "curl -D out https://example.com", "ls | tee out"],
  ].flat(),
)("%j is seen to write its file", (command) => {
  expect(effectsOf(command).writes.map(({ path }) => path)).toEqual(["/p/out"]);
  expect(onlyReads(command)).toBe(false);
});

test.each(
  [
    [
      "unheard-of",
      "unheard-of --version",
      "scripts/test",
      "./ls",
      "PATH=bin ls",
      "touch a",
      "mktemp -p .",
      "uniq *.txt",
    ],
    ["sed -f edit.sed a", "sed '1e make' a", "sed s/a/b/e a", 'sed "$SCRIPT" a', "sed --in-pl s/a/b/ a", "sed -n p $A"],
    ["awk -f a.awk", `awk '{system("make")}'`, `awk '{print | "sh"}'`, "awk '{print > $1}'", "awk -i inplace 1 a"],
    ["sort $FLAGS a", "sort --out=b a", "sort --compress-program=x a", "rg --pre x a", "yq -s .a a", "file -C -m a"],
    ["find . -empty -delete", "find . -empty -exec rm {} +", "find . -empty | xargs rm", "find . $ACTION", "fd -Hx rm"],
    ["bash build.sh", ". ./env.sh", 'sh -c "echo $A"', 'eval "ls $A"', "env --split-string='rm a'", "npx cat a"],
    ["git commit -m a", "git stash", "git stash -- list", "git reset --hard", "git restore -SW a", "git diff $A"],
    ["git -c core.fsmonitor=x status", "git config -f a b.c d", "git grep -Ox a", "git clean -e -n -f", "git rm a"],
    ["gh pr checkout 1", "gh run download 1", "go env -w A=b", "go list -mod=mod", "gofmt -l -w .", "rtk test make"],
  ].flat(),
)("%j may write", (command) => expect(onlyReads(command)).toBe(false));

test("git places files only where it takes them out of its own store", () => {
  const placing = [
    "checkout main",
    "checkout -b a origin/a",
    "-C web switch main",
    "stash",
    "stash pop",
    "reset --hard",
    "pull",
  ];
  const others = [
    "checkout -b a",
    "switch -c a",
    "stash list",
    "stash show -p",
    "worktree list",
    "commit",
    "apply a",
    "merge -h",
  ];
  expect([...placing, ...others].filter((args) => effectsOf(`git ${args}`).runs.some(placesFiles))).toEqual(placing);
});

test("a check that only reads is still a check, and a filter is no part of its key", () => {
  const read = (command) => readCommand(command, "/p", "/p");
  for (const command of ["cmp a b", "go vet ./...", "curl -f localhost:3000", "gh pr checks", "tsc --version"])
    expect([command, checksNothing(read(command))]).toEqual([command, false]);
  expect(checksNothing(read("git status && ls | sort"))).toBe(true);
  expect(read("pytest | sed -n $LINES | uniq").key).toBe(read("pytest").key);
});

test("a line's words are read back as they were quoted, if it is one simple command", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (args) => {
      expect(wordsOfCommand(commandLine(["/a b/rutter", ...args]))).toEqual(["/a b/rutter", ...args]);
    }),
    { seed: 1 },
  );
  expect(wordsOfCommand('"/a b/rutter" hook a\\ b')).toEqual(["/a b/rutter", "hook", "a b"]);
  for (const line of ["", "a; b", "a | b", "a && b", "a &", "a > b", "A=1 a", 'a "$B"', "a $(b)", "a 'b", "(a)"])
    expect([line, wordsOfCommand(line)]).toEqual([line, undefined]);
});
