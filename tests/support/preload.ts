import { setDefaultTimeout } from "bun:test";
import { primeModelCache } from "./sandbox.ts";

setDefaultTimeout(90_000);
await primeModelCache();
