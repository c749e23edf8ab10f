// Work that must wait until a hook's answer has really been printed.
type Step = (output: string) => void;

export const waitingForOutput: Step[] = [];

export const afterOutput = (step: Step): void => void waitingForOutput.push(step);
