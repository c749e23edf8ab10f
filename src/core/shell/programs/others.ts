import type { Program } from "../call.ts";
import type { Table } from "../table.ts";
import { ELSEWHERE } from "./elsewhere.ts";
import { FINDERS } from "./finders.ts";
import { GIT } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { NETWORK } from "./network.ts";
import { WRAPPERS } from "./wrappers.ts";
import { WRITERS } from "./writers.ts";

export const OTHERS: Table<Program> = {
  ...INTERPRETERS,
  ...GIT,
  ...FINDERS,
  ...WRITERS,
  ...WRAPPERS,
  ...NETWORK,
  ...ELSEWHERE,
};
