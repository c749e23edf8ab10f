import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import type { Operation } from "../../core/operation/operation.ts";
import { oneLine, redacted, someText } from "../../core/operation/schemas.ts";

/** It also names a branch and a folder. */
export const Id = v.pipe(
  v.string(),
  v.regex(
    /^(?!.*(?:\.\.|\.lock$|\.$))[A-Za-z\d][\w.-]{0,63}$/,
    "must be up to 64 letters, digits, dots, dashes and underscores, start with a letter or digit, and suit a git branch",
  ),
);

export const ItemId = wholeNumber(1, Number.MAX_SAFE_INTEGER);
export const Name = oneLine(200);
export const Title = redacted(oneLine(300));
export const Prose = redacted(someText(16 * 1024));
export const LeaseMs = v.optional(wholeNumber(1000, 24 * 60 * 60 * 1000));

export const OWNER_HELP = "Who you act as, where one terminal or script speaks for several owners";

/** One agent's broken config must not cost the others their leases. */
export const defineCommand = <Input, Output>(operation: Operation<Input, Output>): Operation<Input, Output> => ({
  ...operation,
  ignoresConfig: true,
});
