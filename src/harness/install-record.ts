import { join } from "node:path";
import * as v from "valibot";
import { readOwn } from "../core/base/files.ts";
import { checkFormat } from "../core/base/format-version.ts";
import type { Project } from "../core/project/project.ts";
import type { FileEdit } from "./file-edit.ts";
import { type Before, SettingsFile } from "./settings-file.ts";

const FORMAT = 1;

const JsonSchema = v.fallback(v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.unknown())), () => ({}));
const FilesSchema = v.fallback(v.record(v.string(), v.record(v.string(), v.string())), () => ({}));

/** Opens settings files together with what an uninstall must know to restore them exactly. */
export class InstallRecord {
  private readonly path: string;
  private readonly before: string | undefined;
  private readonly files: Record<string, Before>;

  constructor(
    project: Project,
    harness: string,
    private readonly reader: string,
    private readonly allowsComments = false,
  ) {
    this.path = join(project.stateDir, `install-${harness}.json`);
    this.before = readOwn(this.path);
    const { format, ...files }: Record<string, unknown> = v.parse(JsonSchema, this.before);
    checkFormat(format, FORMAT, this.path);
    this.files = v.parse(FilesSchema, files);
  }

  open(path: string): SettingsFile {
    this.files[path] ??= {};
    return new SettingsFile(path, this.reader, this.files[path], this.allowsComments);
  }

  /** Every file that an install has opened. */
  paths(): string[] {
    return Object.keys(this.files);
  }

  saved(): FileEdit {
    return { ...this.deleted(), after: JSON.stringify({ format: FORMAT, ...this.files }) };
  }

  deleted(): FileEdit {
    return { path: this.path, before: this.before, after: undefined, changes: [], mode: 0o600, isOwn: true };
  }
}
