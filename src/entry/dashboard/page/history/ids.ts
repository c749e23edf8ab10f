/** A result names what surrounds it by the command that prints that. */
export const idIn = (command: string): string => /\bshow (\w+)/.exec(command)?.[1] ?? "";
