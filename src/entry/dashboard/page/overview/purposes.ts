/** The question that each view answers. */
export const PURPOSES = {
  memory: "What someone already learned here, the hard way.",
  knowledge: "What the project wrote down, searchable by meaning.",
  guards: "What agents were stopped from doing, and why.",
  evidence: "What was really checked, and whether it still holds.",
  tasks: "Who may change what, among parallel agents.",
  checkpoints: "Uncommitted work that was lost or undone, and how to get it back.",
  lessons: "Commands that Rutter saw fail here, and what worked instead.",
  history: "What agents were asked, said and ran here, and what was committed.",
};

export const hasView = (name: string): name is keyof typeof PURPOSES => Object.hasOwn(PURPOSES, name);
