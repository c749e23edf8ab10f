// Holds definitions and references against a compiler's, on a seeded sample of the definitions that are used.
import { Resources } from "../../../src/core/operation/context.ts";
import { findProject } from "../../../src/core/project/project.ts";
import { fullName } from "../../../src/core/syntax/model.ts";
import { meaningAt } from "../../../src/features/knowledge/structure/answer.ts";
import { Codebase } from "../../../src/features/knowledge/structure/codebase.ts";
import { Graph } from "../../../src/features/knowledge/structure/graph.ts";

const SAMPLE = 300;

const keyOf = ({ path, line }) => `${path}:${line}`;
const shuffled = (items, nameOf) => items.toSorted((a, b) => Bun.hash.crc32(nameOf(a)) - Bun.hash.crc32(nameOf(b)));
const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;

export async function graphOf(root) {
  const project = findProject(root);
  return new Graph(await Codebase.of({ project, resources: new Resources(project), isLooking: true }), Infinity);
}

/** `note` is told of each miss. */
export function accuracyOf(graph, truth, isField, note = () => {}) {
  const groups = Map.groupBy(
    truth.filter((use) => use.isField === isField),
    ({ defined }) => keyOf(defined[0]),
  );
  const checked = new Set(truth.map(({ path }) => path));
  const all = Map.groupBy(truth, (use) => keyOf(use));
  const rows = shuffled([...groups], ([key]) => key)
    .slice(0, SAMPLE)
    .map(([, uses]) => {
      const [site] = shuffled(uses, keyOf);
      const places = new Set(site.defined.map(keyOf));
      const isRight = (target) => target !== undefined && places.has(`${target.file.path}:${target.definition.line}`);
      const atSite = (() => {
        try {
          return meaningAt(graph, site.name, site.path, site.line).targets[0];
        } catch {
          return undefined;
        }
      })();
      const { path, line } = site.defined[0];
      const file = graph.code.source(path);
      const onLine = file?.definitions.filter((one) => one.line === line) ?? [];
      const definition = onLine.find((one) => uses.some(({ name }) => name === one.name)) ?? onLine[0];
      const found = (definition ? graph.usesOf({ file, definition }) : [])
        .filter((use) => checked.has(use.file.path))
        .map((use) => ({ key: `${use.file.path}:${use.reference.line}`, isByName: use.isByName }));
      const wanted = new Set(uses.map(keyOf));
      const isTrue = (key) => all.get(key)?.some(({ defined }) => defined.some((one) => places.has(keyOf(one))));
      const lines = (isByName) => new Set(found.filter((use) => use.isByName === isByName).map(({ key }) => key));
      const sure = lines(false);
      const guessed = lines(true).difference(sure);
      if (!isRight(atSite)) note("definition", site.name, keyOf(site), keyOf(site.defined[0]), atSite);
      for (const key of wanted.difference(sure).difference(guessed))
        note("missed", site.name, key, keyOf(site.defined[0]));
      for (const key of sure) if (!isTrue(key)) note("wrong", site.name, key, keyOf(site.defined[0]));
      return {
        atSite: isRight(atSite),
        byName: definition !== undefined && isRight(graph.named(fullName(definition))[0]),
        wanted: wanted.size,
        found: wanted.intersection(sure.union(guessed)).size,
        sure: sure.size,
        sureRight: [...sure].filter(isTrue).length,
        guessed: guessed.size,
        guessedRight: [...guessed].filter(isTrue).length,
      };
    });
  const sum = (key) => rows.reduce((total, row) => total + row[key], 0);
  const percent = (share) => Number((100 * share).toFixed(1));
  return {
    definitions: rows.length,
    "first, at a use": percent(mean(rows.map((row) => row.atSite))),
    "first, by name": percent(mean(rows.map((row) => row.byName))),
    references: sum("wanted"),
    found: percent(sum("found") / sum("wanted")),
    precision: percent((sum("sureRight") + sum("guessedRight")) / (sum("sure") + sum("guessed"))),
    "of unmarked": percent(sum("sureRight") / sum("sure")),
    marked: percent(sum("guessed") / (sum("sure") + sum("guessed"))),
  };
}
