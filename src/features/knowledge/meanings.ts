import type { Condition } from "./status.ts";

export const BASE_MEANINGS: Record<Condition["state"], string> = {
  ok: "all of it can be searched",
  indexing: "it is still being read or embedded, so some results may be missing",
  reindex_required: "its latest changes could not be read, so results may be out of date",
  root_missing: "its folder is missing, so it is not searched",
  error: "its folder cannot be read, so it is not searched",
};
