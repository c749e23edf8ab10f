export const DECISION_MEANINGS = {
  denied: "the call was refused, or what it wrote was put back",
  asked: "the call had to wait for a person's approval",
  overridden: "the agent gave a reason, and the call went ahead",
  warned: "the call went ahead, and the agent was given a note",
  shadow: "the decision was only recorded, and stopped nothing",
};
