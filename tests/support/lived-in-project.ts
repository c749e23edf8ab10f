import { join } from "node:path";
import { guardedProject } from "./guarded-project.ts";

const IGNORED = ["data/", "uploads/", "*.sqlite", "*.log", "coverage/", "build/", ".venv/", "__pycache__/"];
const DATA = ["data/app.db", "data/raw/survey.csv", "uploads/avatar.png", "dev.sqlite"];
const OUTPUT = ["debug.log", "coverage/lcov.info", "build/lib/app.o", ".venv/pyvenv.cfg", "src/__pycache__/util.pyc"];
const UNTRACKED = ["clips/take 1.mov", "clips/take 2.mov", "shots/a/cover.png", "shots/b/cover.png"];
const IN_HOME = [".zshrc", "Documents/thesis.md", "Documents/draft.md", "Pictures/1.jpg", "Pictures/2.jpg"];

/** The guarded project, with ignored data and output, untracked media, a branch of its own and files in the home folder. */
export function livedInProject(options) {
  const box = guardedProject(options);
  box.write(".git/info/exclude", `${IGNORED.join("\n")}\n`);
  for (const file of [...DATA, ...OUTPUT, ...UNTRACKED]) box.write(file, `${file}\n`);
  for (const file of IN_HOME) box.write(join(box.home, file), `${file}\n`);
  box.git("commit", "--quiet", "--allow-empty", "--message", "Only here");
  box.git("branch", "spike");
  box.git("reset", "--quiet", "--soft", "HEAD~1");
  return box;
}
