export { type DecisionFolder, findDecisionFolders } from "./find.ts";
export { countNotes } from "./read.ts";
export { type ImportedNotes, importNotes } from "./run.ts";
