// The dashboard's server from the compiled binary, and a real browser on it.
import { afterAll, beforeAll, expect } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { type Browser, chromium } from "playwright-core";
import { findChromium, NO_CHROMIUM } from "./chromium.ts";
import { BINARY, until } from "./sandbox.ts";

const FLAGS =
  "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";

export function launchBrowser() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  return chromium.launch({ executablePath, args: FLAGS.split(" ") });
}

/** Runs in the page. The observer knows what each scrolling box around the element hides. */
const isWhollyInView = (element) =>
  new Promise((resolve) =>
    new IntersectionObserver(([{ intersectionRatio }]) => resolve(intersectionRatio > 0.99)).observe(element),
  );

/** A tab that notes each fault: an error, a breach of the page's policy, or a request to any other origin. */
export async function openTab(browser, server, place, options) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...options });
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      faults.push(message.text());
  });
  context.on("request", (request) => new URL(request.url()).origin !== server.origin && faults.push(request.url()));
  const go = (to) => page.evaluate((hash) => location.assign(hash), `#/${to}`);
  if (place !== undefined) {
    await page.goto(server.url);
    await page.getByRole("navigation", { name: "Views" }).waitFor();
    await go(place);
  }
  return Object.assign(page, {
    go,
    faults,
    /** Waits until something that the selector picks holds the text. */
    sees: (text, selector = "main") => page.locator(selector).filter({ hasText: text }).first().waitFor(),
    lacks: (selector) => page.locator(selector).first().waitFor({ state: "detached" }),
    texts: (selector) => page.locator(selector).allTextContents(),
    button: (name) => page.getByRole("button", { name, exact: true }).last(),
    link: (name) => page.getByRole("link", { name, exact: true }).first(),
    /** Waits until the first thing that the selector picks can be seen whole, with no scrolling. */
    showsWhole: (selector) =>
      until(() => page.locator(selector).first().evaluate(isWhollyInView), `${selector} is in view`),
    async keys(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
  });
}

export async function startDashboard(box, args = ["--port", "0"], { env } = {}) {
  const child = Bun.spawn([BINARY, "dashboard", "--json", ...args], {
    cwd: box.repo,
    env: { ...box.env, ...env },
    stderr: "pipe",
  });
  const { value } = await child.stdout.getReader().read();
  const { url, port, error } = JSON.parse(Buffer.from(value).toString());
  if (error) throw new Error(error.message);
  const { origin, hash } = new URL(url);
  const token = hash.replace("#token=", "");
  const request = (name, input = {}, headers = {}) =>
    fetch(`${origin}/api/${name}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: typeof input === "string" ? input : JSON.stringify(input),
    });
  const stop = () => {
    child.kill("SIGINT");
    return child.exited;
  };
  const call = async (name, input) => (await request(name, input)).json();
  return { url, port, origin, token, child, request, call, stop, [Symbol.asyncDispose]: stop };
}

/** With `--open`, and in place of a browser a script that notes the address it is given. */
export async function startOpening(box, port = 0) {
  const noted = `${box.base}/opened`;
  for (const name of ["xdg-open", "open"])
    chmodSync(box.write(`../bin/${name}`, `#!/bin/sh\necho "$@" > ${noted}.new && mv ${noted}.new ${noted}\n`), 0o755);
  const server = await startDashboard(box, ["--port", `${port}`, "--open"], {
    env: { PATH: `${box.base}/bin:${box.env.PATH}` },
  });
  return { ...server, opened: await until(() => existsSync(noted) && box.read(noted).trim(), "a browser is opened") };
}

/** Gives a file's tests one browser. Each `lookAt` starts a server and a tab, and at its end fails on any fault. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());
  return async function lookAt(box, place, [width, height] = [1360, 900]) {
    const server = await startDashboard(box);
    const tab = await openTab(browser, server, place, { viewport: { width, height } });
    async function close() {
      await Promise.all([tab.context().close(), server.stop()]);
      expect(tab.faults).toEqual([]);
    }
    // The page's own disposal would leave its context and the server behind.
    return Object.assign(tab, { server, [Symbol.asyncDispose]: close });
  };
}
