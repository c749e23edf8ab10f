import type { Pack } from "../rule.ts";
import { destructive } from "./destructive.ts";
import { edits } from "./edits.ts";
import { release } from "./release.ts";
import { secrets } from "./secrets.ts";
import { self } from "./self.ts";

export const PACKS: Pack[] = [destructive, secrets, self, release, edits];
