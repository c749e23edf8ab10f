import { primeModelCache } from "./sandbox.ts";

await primeModelCache();
