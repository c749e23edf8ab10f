import { chooseRole } from "./entry/roles.ts";

const { load, args } = chooseRole(process.argv0, process.argv.slice(2));
// Not awaited, or the process would outlive its last event.
void load().then((role) => role.main(args));
