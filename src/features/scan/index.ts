export type { Excepted } from "./exceptions.ts";

export const load = () => import("./feature.ts");

export const loadSettings = (): typeof import("./settings.ts") => require("./settings.ts");

export const loadExceptions = (): typeof import("./exceptions.ts") => require("./exceptions.ts");

export const loadSecrets = (): typeof import("./secrets.ts") => require("./secrets.ts");
