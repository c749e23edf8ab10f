// The focus and the scroll position go where the reader does.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { useBrowser } from "../support/dashboard.ts";
import { LESSONS } from "../support/lessons.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const lookAt = useBrowser();

let box: Sandbox;
beforeAll(async () => {
  box = new Sandbox({ model: false });
  await box.import([...LESSONS, ...Array.from({ length: 47 }, (_, at) => ({ gist: `Note ${at}`, content: "More." }))]);
});
afterAll(() => box[Symbol.asyncDispose]());

test("a search shows its results in a window where the open memory hid the list", async () => {
  await using tab = await lookAt(box, "memory", [1024, 768]);
  await tab.locator(".row").first().click();
  await tab.locator(".row").first().waitFor({ state: "hidden" });
  await tab.getByRole("searchbox").fill("helm rollback");
  await tab.sees("Helm release", "[aria-label='Best matches'] .row");
  await tab.showsWhole(".row");
});

test("by keyboard, the focus goes to the first result, into its panel, and back", async () => {
  await using tab = await lookAt(box, "memory");
  await tab.sees("Note", ".row");
  await tab.keys("/");
  await tab.keyboard.type("helm rollback");
  await tab.keys("Enter");
  await tab.sees("Helm release", "[aria-label='Best matches'] .row:focus");
  await tab.keys("Enter");
  await tab.sees("Helm release", ".panel:focus:has(.actions)");
  await tab.keys("Tab", "Tab");
  await tab.sees("Edit", "button:focus");
  await tab.keys("Escape");
  await tab.sees("Helm release", ".row:focus");
});

test.each([1360, 1024])("going back and reloading keep the scroll position, at %i px", async (width) => {
  await using tab = await lookAt(box, "memory", [width, 700]);
  const scrolled = () => tab.evaluate(() => scrollY);
  const returnsTo = (top) => until(async () => (await scrolled()) === top, `the page is scrolled to ${top}`);
  const row = tab.locator(".row").nth(30);
  await row.scrollIntoViewIfNeeded();
  const top = await scrolled();
  expect(top).toBeGreaterThan(1000);

  await tab.link("Guards").click();
  await tab.sees("Nothing has been stopped yet");
  await tab.goBack();
  await returnsTo(top);
  await tab.reload();
  await returnsTo(top);
  await row.click();
  await tab.showsWhole(".panel h2");
  await tab.goBack();
  await tab.lacks(".panel");
  await returnsTo(top);
});
