import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(import.meta.dir, "../..");
const PAGES = ["README.md", "CHANGELOG.md", ...new Bun.Glob("docs/*.md").scanSync(ROOT)];

const proseOf = (path) => readFileSync(path, "utf8").replace(/^(`{3,})[\s\S]*?^\1$/gm, "");

const anchorsOf = (path) =>
  [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file, and to a heading in it", () => {
  const broken = PAGES.flatMap((page) =>
    [...proseOf(join(ROOT, page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  const readme = proseOf(join(ROOT, "README.md"));
  expect(PAGES.slice(2).filter((page) => !readme.includes(`](${page})`))).toEqual([]);
});
