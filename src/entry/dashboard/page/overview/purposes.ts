/** The question that each view answers. */
export const PURPOSES = {
  memory: "What someone already learned here, the hard way.",
  knowledge: "What the project wrote down, searchable by meaning.",
  guards: "What agents were stopped from doing, and why.",
  evidence: "What was really checked, and whether it still holds.",
  tasks: "Who may change what, among parallel agents.",
};

export const hasView = (name: string): name is keyof typeof PURPOSES => Object.hasOwn(PURPOSES, name);
