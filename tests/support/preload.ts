import { primeModelCache, TEST_ENV } from "./sandbox.ts";

// The engine's optimisers and helper threads spend an idle core to save time later. In a test run no core is idle.
if (process.env.RUTTER_STRESS !== "full") {
  Object.assign(TEST_ENV, {
    BUN_JSC_useDFGJIT: "0",
    BUN_JSC_jitPolicyScale: "8",
    BUN_JSC_useConcurrentJIT: "0",
    BUN_JSC_useWarmUpMarkedBlocks: "0",
    BUN_JSC_numberOfGCMarkers: "1",
  });
}

// `npm test` has done it once for all files.
if (!process.env.RUTTER_MODEL_PRIMED) await primeModelCache();
