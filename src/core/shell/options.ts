import { UNKNOWN } from "./effects.ts";

export interface OptionSyntax {
  /** Options that take a value, separated by spaces: "-e -f --expression". */
  valued?: string;
  /** Letters whose value is only ever the rest of their word, as in `sed -i.bak`. */
  attached?: string;
  /** The first operand ends the options, as for a wrapper. */
  inOrder?: boolean;
}

/** A program's arguments, read by the usual conventions: clusters, `--name=value` and `--`. */
export class Options {
  readonly operands: string[] = [];
  /** How many operands stood before `--`, if it was given. */
  readonly beforeDashes: number | undefined;
  private readonly found: [name: string, value: string][] = [];

  constructor(args: string[], { valued = "", attached = "", inOrder = false }: OptionSyntax = {}) {
    const takesValue = (name: string): boolean => ` ${valued} `.includes(` ${name} `);
    for (let at = 0; at < args.length; at++) {
      const arg = args[at] as string;
      const isOperand = arg === "-" || !arg.startsWith("-");
      if (arg === "--" || (isOperand && inOrder)) {
        if (arg === "--") this.beforeDashes = this.operands.length;
        for (const rest of args.slice(isOperand ? at : at + 1)) this.operands.push(rest);
        break;
      }
      if (isOperand) this.operands.push(arg);
      else if (takesValue(arg)) this.found.push([arg, args[++at] ?? ""]);
      else if (arg.startsWith("--")) {
        const equals = arg.indexOf("=");
        this.found.push(equals < 0 ? [arg, ""] : [arg.slice(0, equals), arg.slice(equals + 1)]);
      } else {
        for (let letter = 1; letter < arg.length; letter++) {
          const name = `-${arg[letter]}`;
          const rest = arg.slice(letter + 1);
          const endsWord = takesValue(name) || attached.includes(arg[letter] as string);
          this.found.push([name, endsWord ? rest || (takesValue(name) ? (args[++at] ?? "") : "") : ""]);
          if (endsWord) break;
        }
      }
    }
  }

  /** Takes names separated by spaces, as the other methods do. */
  values(names: string): string[] {
    const values: string[] = [];
    for (const found of this.found) if (` ${names} `.includes(` ${found[0]} `)) values.push(found[1]);
    return values;
  }

  value(names: string): string | undefined {
    return this.values(names).at(-1);
  }

  has(names: string): boolean {
    return this.values(names).length > 0;
  }

  hasOnly(names: string): boolean {
    return this.values(names).length === this.found.length;
  }

  /** Whether one of them could be there unseen: in a word that is not known, or with its long name cut short. */
  mayHide(names: string): boolean {
    const isCutShort = (name: string): boolean =>
      name.startsWith("--") && names.includes(name) && !` ${names} `.includes(` ${name} `);
    return (
      this.found.some(([name]) => name.includes(UNKNOWN) || isCutShort(name)) ||
      this.operands.slice(0, this.beforeDashes).some((operand) => operand.startsWith(UNKNOWN))
    );
  }
}
