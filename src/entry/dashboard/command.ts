import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";

const DEFAULT_PORT = 8768;
/** Asks the system for a free one. */
const ANY_PORT = 0;

export const dashboard = defineOperation({
  name: "dashboard",
  summary: "Serve a page on this machine that shows memory, knowledge, guards, evidence and tasks. Ctrl-C ends it.",
  tier: "shell",
  input: v.strictObject({ port: v.optional(wholeNumber(0, 65_535)), open: switchedOff }),
  cli: {
    help: {
      port: `By default ${DEFAULT_PORT}, or a free one if that is taken; 0 is any free one`,
      open: "Open it in your browser",
    },
  },
  ignoresConfig: true,
  async run({ port, open }, context): Promise<never> {
    // The page names files from the root, whichever folder this was started in.
    process.chdir(context.project.root);
    const served = (await import("./server.ts")).serve(context, port === undefined ? [DEFAULT_PORT, ANY_PORT] : [port]);
    // A signal is handled between transactions, never inside one.
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(0));
    console.log(context.wantsJson ? JSON.stringify({ url: served.url, port: served.port }) : served.url);
    if (!context.wantsJson) console.warn("The dashboard is at that address, which holds its token. Ctrl-C ends it.");
    if (open) await (await import("./browser.ts")).openInBrowser(served.oneTimeUrl());
    return new Promise(() => {});
  },
  render: () => "",
});
