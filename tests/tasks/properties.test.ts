import { expect, test } from "bun:test";
import fc from "fast-check";
import { fits } from "../../src/core/base/globs.ts";
import { createTask, editTask, finish, IS_READY, refuseOverlap } from "../../src/features/tasks/graph.ts";
import { globsOfScope, overlap } from "../../src/features/tasks/scopes.ts";
import { TaskStore } from "../../src/features/tasks/store.ts";
import { holds } from "../support/property.ts";
import { SEED, seeded } from "../support/random.ts";
import { race } from "../support/task-race.ts";

const NOWHERE = "/no/such/folder";
const NAMES = ["a", "b", "aa", "ab", "ba", "bb", "aab", "abb", "aba", "bab", "baa", "bba"];
const PATHS = NAMES.flatMap((x) => [x, ...NAMES.flatMap((y) => [`${x}/${y}`, ...NAMES.map((z) => `${x}/${y}/${z}`)])]);

test("two scopes overlap whenever a path fits both, and one name overlaps another only then", () => {
  const name = fc.constantFrom("a", "b", "ab", "*", "a*", "*b", "?", "a?", "[a-b]", "[!a]", "{a,ab}", "b*a");
  const scope = fc
    .array(fc.oneof(name, name, fc.constant("**")), { minLength: 1, maxLength: 3 })
    .map((parts) => globsOfScope([parts.join("/")], NOWHERE));
  const share = (a, b) => PATHS.some((path) => fits(path, a) && fits(path, b));
  holds(fc.property(scope, scope, (a, b) => overlap(a, b) === overlap(b, a) && (overlap(a, b) || !share(a, b))));
  holds(
    fc.property(name, name, (x, y) => {
      const [a, b] = [x, y].map((one) => globsOfScope([one], NOWHERE));
      return overlap(a, b) === share(a, b);
    }),
  );
});

test.each([
  ["**/*.ts", "**/*.md"],
  ["src/a.ts", "**/*.md"],
  ["src/api", "src/apiary"],
  ["app/[id]/", "app/[slug]/"],
  ["*.md", "docs/"],
])("%s and %s do not overlap", (a, b) =>
  expect(overlap(globsOfScope([a], NOWHERE), globsOfScope([b], NOWHERE))).toBe(false),
);

test("whatever dependencies and plans are accepted, every task can be finished", () => {
  const id = fc.constantFrom(..."abcdef");
  const step = fc.record({ id, depends_on: fc.array(id, { maxLength: 2 }), parent: fc.option(id, { nil: undefined }) });
  const caller = { actor: "terminal", root: NOWHERE };
  holds(
    fc.property(fc.array(step, { minLength: 15, maxLength: 40 }), (steps) => {
      const store = new TaskStore({ stateDir: NOWHERE });
      for (const { id, depends_on, parent } of steps) {
        const isThere = store.tasks("id = ?", id).length > 0;
        try {
          store.db.transaction(() =>
            isThere
              ? editTask(store, { id, depends_on }, caller)
              : createTask(store, { id, depends_on, parent }, caller),
          )();
        } catch (error) {
          expect(["dependency_cycle", "task_not_found"]).toContain(error.code);
        }
      }
      for (let [task] = store.tasks(IS_READY); task; [task] = store.tasks(IS_READY))
        finish(store, task, "integrated", "terminal");
      expect(store.column("SELECT id FROM task WHERE state != 'integrated'")).toEqual([]);
      store.close();
    }),
  );
});

test("workers that are killed at random share no task or scope, and lose no message", async () => {
  const result = await race({ workers: 8, tasks: 64, leaseMs: 1000, random: seeded(SEED) });
  expect(result).toMatchObject({ faults: [], finished: 64 });
  expect(result.kills).toBeGreaterThan(0);
});

test.each([
  ["src/**/*.[jt]s", "src/api/a.ts"],
  ["packages/*/src", "packages/a/src/x.ts"],
  ["src/*", "src/api/a.ts"],
  ["app/[...slug].tsx", "app/[...slug].tsx"],
])("%s covers %s", (scope, path) => expect(fits(path, globsOfScope([scope], NOWHERE))).toBe(true));

test("a lease that has run out holds its scope until it is recorded as expired", () => {
  const store = new TaskStore({ stateDir: NOWHERE });
  const [first, second] = ["a", "b"].map((id) =>
    createTask(store, { id, scope: ["src/"] }, { actor: "terminal", root: NOWHERE }),
  );
  store.set("task", first, { state: "active", expires_at: Date.now() - 1 });
  expect(() => refuseOverlap(store, second)).toThrow("overlaps");
  store.close();
});
