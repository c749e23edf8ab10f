export { SCHEMA_FILE, STARTER_RULES } from "./drafting.ts";
export { gateGap, wireGate } from "./gate-wiring.ts";
export { rulesStatus } from "./status.ts";
