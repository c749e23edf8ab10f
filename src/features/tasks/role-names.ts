export const REVIEWER = "rutter-reviewer";
