export { findDecisionFolders } from "./find.ts";
export { countNotes } from "./read.ts";
