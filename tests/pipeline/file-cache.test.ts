import { expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dependsOn, fileCache } from "../../src/core/base/file-cache.ts";
import { Sandbox } from "../support/sandbox.ts";

test("a value that rests on a missing file is kept until that file appears, however it does", async () => {
  await using box = new Sandbox({ model: false, git: false });
  box.write("plain", "");
  symlinkSync(`${box.base}/target`, box.path("link"));
  symlinkSync(`${box.base}/folder`, box.path("linked"));
  const appearing = {
    "a.toml": () => box.write("a.toml", ""),
    "x/y/z.toml": () => box.write("x/y/z.toml", ""),
    link: () => writeFileSync(`${box.base}/target`, ""),
    "linked/b": () => mkdirSync(`${box.base}/folder/b`, { recursive: true }),
    "plain/c": () => rmSync(box.path("plain")) ?? box.write("plain/c", ""),
  };
  for (const [at, [name, appear]] of Object.entries(appearing).entries()) {
    const [cache, path] = [fileCache(), box.path(name)];
    let made = 0;
    const isThere = () => cache("", () => dependsOn(path) ?? (++made && existsSync(path)));
    isThere();
    box.write(`unrelated-${at}`, "");
    // A folder's stamp is trusted only once it is no longer new.
    await Bun.sleep(60);
    expect([isThere(), isThere(), made]).toEqual([false, false, 1]);
    appear();
    expect(isThere()).toBe(true);
  }
});
