/** The only tests that CI may skip: those in `file` whose full name holds `test`, on the platform `on` or on any. */
export const ALLOWED_SKIPS = [
  ...[
    ["tests/e2e/faults.test.ts", " disk > "],
    ["tests/knowledge/freshness.test.ts", "with read-only state"],
    ["tests/stress/faults.test.ts", "with real mounts > "],
    ["tests/undo/every-byte.test.ts", "on a full disk > "],
  ].map(([file, test]) => ({ file, test, reason: "It needs user namespaces or FUSE, which a kernel may withhold." })),
  {
    file: "tests/release/archives.test.ts",
    test: "the macOS branch",
    on: "darwin",
    reason: "It imitates a Mac on Linux. On a Mac every test takes that branch.",
  },
  {
    file: "tests/worktree/against-git.test.ts",
    test: "when the kernel's queue overflows",
    on: "darwin",
    reason: "The queue is inotify's, which only Linux has.",
  },
  {
    file: "tests/rules/scan.test.ts",
    test: "not UTF-8",
    on: "darwin",
    reason: "Apple's file system refuses such a name.",
  },
];
