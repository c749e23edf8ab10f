import { chooseRole } from "./roles.ts";

const { load, args } = chooseRole(process.argv0, process.argv.slice(2));
await (await load()).main(args);
