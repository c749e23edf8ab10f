import { ErasedTexts } from "../../../core/erase/erased-texts.ts";
import type { Project } from "../../../core/project/project.ts";
import { secretsInEnvFiles } from "../../../core/secrets/env-files.ts";
import { type NamedSecrets, secretsAmong, secretsAssignedIn } from "../../../core/secrets/named.ts";
import { redactWith } from "../../../core/secrets/redaction.ts";

const MOST_SECRETS = 400;
/** As `env` or `cat .env` prints one. */
const VARIABLE_LINE = /^(?:export )?([A-Z][A-Z\d_]{2,60})=["']?([^\s"'$<{(]{8,256})["']?$/gm;

/** Makes text fit to be stored: without secrets, and without what was erased. */
export class Cleaner {
  private readonly erased: ErasedTexts;
  private readonly inFiles: NamedSecrets;
  private secrets: NamedSecrets;
  private readonly names = new Map<string, string>();

  constructor(project: Project) {
    this.erased = new ErasedTexts(project);
    this.inFiles = secretsInEnvFiles(project.root, project.mainRoot);
    this.secrets = new Map(this.inFiles);
  }

  /** A value that a session gave a secret's name is a secret for the rest of that session. */
  beginSession(): void {
    this.secrets = new Map(this.inFiles);
  }

  text(given: string): string {
    const text = Bun.stripANSI(given).replace(/\r\n?/g, "\n").replaceAll("\0", "").toWellFormed();
    const secrets = text.includes("=") ? this.withThoseIn(text) : this.secrets;
    if (secrets.size <= MOST_SECRETS) this.secrets = secrets;
    return this.erased.without(redactWith(text, secrets));
  }

  /** For a branch, an author or a path, which come again and again. */
  name(given: string): string {
    return this.names.getOrInsertComputed(given, () => this.text(given));
  }

  private withThoseIn(text: string): NamedSecrets {
    const variables = Object.fromEntries(text.matchAll(VARIABLE_LINE).map(([, name, value]) => [name, value]));
    const found = [...secretsAssignedIn(text), ...secretsAmong(variables)];
    return found.length > 0 ? new Map([...this.secrets, ...found]) : this.secrets;
  }
}
