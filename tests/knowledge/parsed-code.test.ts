import { expect, test } from "bun:test";
import fc from "fast-check";
import { parseText } from "../../src/features/knowledge/formats/text.ts";
import { anyText, holds } from "../support/property.ts";
import { Sandbox } from "../support/sandbox.ts";
import { SAMPLES } from "./source-samples.ts";

const LANGUAGES = Object.entries(SAMPLES);
const lineOf = (text, part) => text.split("\n").findIndex((line) => line.includes(part)) + 1;
const lastPart = (name) => name.split(".").at(-1);

const SAVED = {
  plain: (text) => text,
  "a byte order mark and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "wide characters": (text) => text.replace("What is owed.", "What is owed: 中 😀 é."),
  "a syntax error at its end": (text) => `${text}\n)) = = ]\n`,
};

test.each(LANGUAGES)("%s: a definition, its caller and what it calls, however it is saved", async (_, files) => {
  await using box = new Sandbox();
  const [[home, source], [other, user]] = Object.entries(files);
  for (const [how, saved] of Object.entries(SAVED)) {
    for (const [path, text] of Object.entries(files)) box.write(path, saved(text));
    const { definitions, uses, calls, unread } = await box.json(["structure", "total"]);
    const comment = lineOf(source, "What is owed");
    expect({
      how,
      unread,
      definition: definitions[0],
      uses: uses.map((use) => [use.path, use.line, lastPart(use.in), use.by_name]),
      calls: calls.map((call) => [lastPart(call.name), call.line, call.by_name]),
    }).toMatchObject({
      how,
      unread: 0,
      definition: { path: home, start_line: comment, line: comment + 1, text: source.split("\n")[comment].trim() },
      uses: [[other, user.split("\n").findIndex((line) => /total[( ]1/.test(line)) + 1, "pay", false]],
      calls: [["tax", lineOf(source, "tax("), false]],
    });
  }
});

test.each(LANGUAGES)("%s: chunks hold all the text once, whatever is put into the code", (_, files) => {
  const [[path, source]] = Object.entries(files);
  const pieces = fc.oneof(fc.constant(source), fc.constantFrom(...source.split("\n")), anyText);
  const squeezed = (text) => text.replace(/\s/g, "");
  holds(
    fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
      const text = parts.join("\n");
      const { chunks } = parseText(text, "code", path);
      expect(squeezed(chunks.map((chunk) => chunk.text).join(""))).toBe(squeezed(text));
      const starts = chunks.map(({ start_line }) => start_line);
      expect(starts).toEqual(starts.toSorted((a, b) => a - b));
    }),
    40,
  );
});

test.each(LANGUAGES)("%s: a chunk is known by what it defines", (_, files) => {
  const [[path, source]] = Object.entries(files);
  const chunk = parseText(source, "code", path).chunks.find(({ defines }) => defines.includes("total"));
  expect(chunk.text).toContain("What is owed");
});

test("huge, minified and deeply nested files are counted or read, and the rest is still answered", async () => {
  await using box = new Sandbox();
  for (const [path, text] of Object.entries(SAMPLES.TypeScript)) box.write(path, text);
  box.write("huge.ts", "export const sum = total(1);\n".repeat(40_000));
  box.write("bundle.js", "function a(){return total(1)};".repeat(2000));
  box.write("deep.ts", `${"total(\n".repeat(5000)}${")\n".repeat(5000)}`);
  box.write("binary.ts", Buffer.from([0, 1, 2, 255, 0, 7, 0, 0]));
  expect(await box.json(["structure", "total"])).toMatchObject({ unread: 2, uses: [{ path: "src/till.ts" }] });
  expect((await box.run(["structure", "total"])).stdout).toContain("Not read: 2 files");
  expect(await box.json(["structure", "bundle.js"])).toMatchObject({ parsed: false });
});

test("a language with no grammar is outlined by the shape of its lines", async () => {
  await using box = new Sandbox();
  box.write("shop.ex", "defmodule Shop do\n  def total(sum) do\n    sum\n  end\nend\n");
  const { parsed, outline } = await box.json(["structure", "shop.ex"]);
  expect([parsed, outline.map(({ line }) => line)]).toEqual([false, [1, 2]]);
});
