// Holds definitions and references against a compiler's, on a seeded sample of the definitions that are used.
import { Resources } from "../../../src/core/operation/context.ts";
import { findProject } from "../../../src/core/project/project.ts";
import { fullName } from "../../../src/core/syntax/model.ts";
import { Codebase } from "../../../src/features/knowledge/structure/codebase.ts";
import { Graph } from "../../../src/features/knowledge/structure/graph.ts";
import { definitionsNamed, meaningAt } from "../../../src/features/knowledge/structure/subjects.ts";

const SAMPLE = 300;

const keyOf = ({ path, line }) => `${path}:${line}`;
const shuffled = (items, nameOf) => items.toSorted((a, b) => Bun.hash.crc32(nameOf(a)) - Bun.hash.crc32(nameOf(b)));

export async function graphOf(root) {
  const project = findProject(root);
  return new Graph(await Codebase.of({ project, resources: new Resources(project), isLooking: true }), Infinity);
}

/** Each definition that the compiler finds a use of, with ours at the same place if there is one. */
function usedDefinitions(graph, truth) {
  return [...Map.groupBy(truth, ({ defined: [first] }) => `${keyOf(first)}:${first.column}`)].map(([key, uses]) => {
    const [{ defined, isField }] = uses;
    const file = graph.code.source(defined[0].path);
    const onLine = file?.definitions.filter(({ line }) => line === defined[0].line) ?? [];
    const distanceOf = ({ nameAt }) => Math.abs(nameAt - file.text.lastIndexOf("\n", nameAt) - defined[0].column);
    const [definition] = onLine.sort((a, b) => distanceOf(a) - distanceOf(b));
    const places = new Set(uses.flatMap((use) => use.defined.map(keyOf)));
    const is = (target) => target !== undefined && places.has(`${target.file.path}:${target.definition.line}`);
    return {
      key,
      uses,
      isField,
      places,
      is,
      own: definition && { file, definition },
      name: definition && fullName(definition),
    };
  });
}

function firstAt(graph, site) {
  try {
    return meaningAt(graph, site.name, site).targets[0];
  } catch {
    return undefined;
  }
}

/** `note` is told of each miss. */
export function accuracyOf(graph, truth, isField, note = () => {}) {
  const all = usedDefinitions(graph, truth);
  const namesakes = Map.groupBy(all, ({ name }) => name);
  const checked = new Set(truth.map(({ path }) => path));
  const byLine = Map.groupBy(truth, keyOf);
  const sample = shuffled(
    all.filter((one) => one.isField === isField),
    ({ key }) => key,
  ).slice(0, SAMPLE);
  const asked = new Set();
  const rows = sample.map(({ key, uses, places, is, own, name }) => {
    const [site] = shuffled(uses, keyOf);
    const atSite = firstAt(graph, site);
    const byName = name && definitionsNamed(graph, name)[0];
    const most = Math.max(...namesakes.get(name).map((one) => one.uses.length));
    const isMostUsed = namesakes.get(name).some((one) => one.uses.length === most && one.is(byName));
    const found = (own ? graph.usesOf(own) : []).filter((use) => checked.has(use.file.path));
    const linesOf = (some) => new Set(some.map(({ file, reference }) => `${file.path}:${reference.line}`));
    const [given, sure] = [linesOf(found), linesOf(found.filter((use) => !use.isByName))];
    const wanted = new Set(uses.map(keyOf));
    const isTrue = (line) => byLine.get(line)?.some(({ defined }) => defined.some((one) => places.has(keyOf(one))));
    const isNew = asked.size < asked.add(name).size;
    if (!is(atSite)) note("definition", site.name, keyOf(site), key, atSite);
    if (!isMostUsed) note("namesake", name, key, key, byName);
    for (const line of wanted.difference(given)) note("missed", site.name, line, key);
    for (const line of sure) if (!isTrue(line)) note("wrong", site.name, line, key);
    return {
      definitions: 1,
      atSite: Number(is(atSite)),
      names: Number(isNew),
      byName: Number(isNew && isMostUsed),
      wanted: wanted.size,
      found: wanted.intersection(given).size,
      given: given.size,
      right: [...given].filter(isTrue).length,
      sure: sure.size,
      sureRight: [...sure].filter(isTrue).length,
    };
  });
  const sum = (key) => rows.reduce((total, row) => total + row[key], 0);
  const percent = (part, whole) => Number(((100 * sum(part)) / sum(whole)).toFixed(1));
  return {
    definitions: rows.length,
    "first, at a use": percent("atSite", "definitions"),
    "first, by name": percent("byName", "names"),
    references: sum("wanted"),
    found: percent("found", "wanted"),
    precision: percent("right", "given"),
    unmarked: percent("sure", "given"),
    "precision of unmarked": percent("sureRight", "sure"),
  };
}
