import type { Installer } from "../harness.ts";
import { inspect, samplePayload } from "./inspect.ts";
import { planInstall, planUninstall } from "./plan.ts";

export const installer: Installer = { planInstall, planUninstall, inspect, samplePayload };
