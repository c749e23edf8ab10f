import { parserFor } from "../../../src/core/syntax/languages/index.ts";
import { definitionsOf, syntaxOf } from "../../../src/core/syntax/parse.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { median } from "../timing.ts";

/** By processor time, so that other work on the machine counts for less. */
export function parserSpeed(code) {
  const files = [...code.paths].filter(parserFor).map((path) => [path, code.text(path) ?? ""]);
  const megabytes = files.reduce((sum, [, text]) => sum + text.length, 0) / 1e6;
  const rate = (read) => {
    const start = process.cpuUsage();
    for (const file of files) read(...file);
    const { user, system } = process.cpuUsage(start);
    return Number((megabytes / ((user + system) / 1e6)).toFixed(1));
  };
  return {
    files: files.length,
    unparsed: files.filter((file) => !definitionsOf(...file)).length,
    "definitions, MB/s": rate(definitionsOf),
    "with references": rate((path, text) => syntaxOf(path, text)?.references.all()),
  };
}

const pathOf = (number) => `part${number % 500}/unit${number}`;

/** About 3 kB, which calls into the file of half its number, and uses one name that every file uses. */
function unit(number) {
  const below = number >> 1;
  const filler = (at) =>
    `export function step${number}x${at}(input: Shared, count${at}: number): number {\n  const total${number % 97} = input.measure(count${at}) * ${at};\n  return total${number % 97} > ${number} ? total${number % 97} : count${at};\n}\n`;
  return [
    `import type { Shared } from "../shared";\nimport { run${below} } from "../${pathOf(below)}";`,
    `export const run${number} = (input: Shared): number => run${below}(input) + step${number}x0(input, 1);`,
    ...Array.from({ length: 16 }, (_, at) => filler(at)),
  ].join("\n");
}

export async function speedAtScale(count = 50_000) {
  await using box = new Sandbox({ model: false });
  box.write("shared.ts", "export interface Shared {\n  measure(count: number): number;\n}\n");
  for (let number = 1; number <= count; number++) box.write(`${pathOf(number)}.ts`, unit(number));
  box.git("add", "-A");
  box.git("-c", "gc.auto=0", "commit", "-qm", "All");
  await Bun.sleep(2500);
  box.git("status", "--short");
  const time = async (times, ...args) => {
    const all = [];
    while (all.length < times) {
      const start = performance.now();
      await box.json(["structure", ...args]);
      all.push(performance.now() - start);
    }
    return Math.round(median(all));
  };
  const rows = {
    "the first question": await time(1, "run777"),
    "a name": await time(3, "run777"),
    "a name that every file uses": await time(1, "Shared"),
    "a file": await time(3, `${pathOf(777)}.ts`),
    "a way of five calls": await time(3, "run32000", "--to", "run1000"),
  };
  box.write(`${pathOf(7777)}.ts`, unit(7777).replace("(input, 1)", "(input, 2)"));
  return { ms: { ...rows, "a diff": await time(3) } };
}
