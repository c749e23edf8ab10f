import { expect, test } from "bun:test";
import fc from "fast-check";
import { SettingsFile } from "../../src/harness/settings-file.ts";
import { holds } from "../support/property.ts";
import { Sandbox } from "../support/sandbox.ts";

const settings = fc.record(
  {
    other: fc.jsonValue({ maxDepth: 2 }),
    hooks: fc.record(
      { Start: fc.array(fc.jsonValue({ maxDepth: 1 }), { maxLength: 2 }), Stop: fc.constant([]) },
      { requiredKeys: [] },
    ),
    last: fc.string(),
  },
  { requiredKeys: [] },
);
const layout = fc.record({
  indent: fc.constantFrom(0, 2, 4, "\t"),
  eol: fc.constantFrom("\n", "\r\n"),
  bom: fc.constantFrom("", "\ufeff"),
  end: fc.constantFrom("", "\n"),
});

test("adding an entry changes nothing else, and removing it restores every character", async () => {
  await using box = new Sandbox({ model: false, git: false });
  holds(
    fc.property(settings, layout, fc.jsonValue({ maxDepth: 2 }), (value, { indent, eol, bom, end }, entry) => {
      const before = bom + (JSON.stringify(value, null, indent) + end).replaceAll("\n", eol);
      const original = {};
      const installing = new SettingsFile(box.write("a.json", before), "A harness", original);
      installing.append(["hooks", "Start"], entry);
      const { after } = installing.edit();
      const expected = { ...value, hooks: { ...value.hooks, Start: [...(value.hooks?.Start ?? []), entry] } };
      expect(JSON.parse(after.slice(bom.length))).toEqual(JSON.parse(JSON.stringify(expected)));

      const removing = new SettingsFile(box.write("a.json", after), "A harness", original);
      removing.remove(["hooks", "Start", value.hooks?.Start?.length ?? 0]);
      expect(removing.edit().after).toBe(before);
    }),
  );
});
