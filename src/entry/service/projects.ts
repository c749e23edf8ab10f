// The projects that a service has open.

import { accessSync, constants } from "node:fs";
import { fileIdentity } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { Resources } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { kindOf } from "../../core/shell/disk.ts";
import { anyDatabaseReplaced } from "../../core/store/open.ts";
import { isStateWanted } from "../../core/store/presence.ts";
import { IDLE_SECONDS, inventory, transcriptsOf } from "../registry/components.ts";
import { isEnabled, settingsOf } from "./client.ts";
import type { PartStatus } from "./protocol.ts";

/** What a part of the service keeps for one project. */
export interface ProjectWork {
  /** Background work that an idle time must not cut short. */
  readonly isWorking?: boolean;
  isOutdated?(): boolean;
  tick?(): void;
  status?(): Pick<PartStatus, "model" | "backlog">;
  close?(): Promise<void>;
}

/** Only a process that waits for the store needs an answer at every tick. */
const TICKS_A_LOOK = 5;

export type Opener = (context: Context) => Promise<ProjectWork>;

/** A sandbox may leave it read-only to the service, though not to the caller. */
function requireWritableState({ stateDir }: Project): void {
  if (kindOf(stateDir)) accessSync(stateDir, constants.W_OK);
}

export class OpenProject {
  readonly resources: Resources;
  readonly work: Promise<ProjectWork>;
  private opened: ProjectWork | undefined;
  private readonly identity: string | undefined;
  private users = 0;
  private ticks = 0;
  private usedAt = Date.now();

  constructor(
    readonly project: Project,
    open: Opener,
  ) {
    requireWritableState(project);
    this.identity = fileIdentity(project.stateDir);
    this.resources = new Resources(project, true);
    this.work = open({
      project,
      resources: this.resources,
      inventory,
      transcripts: transcriptsOf(project),
      actor: "service",
      surface: "service",
    });
    this.work.then(
      (work) => {
        this.opened = work;
      },
      () => {},
    );
  }

  use(): Disposable {
    this.users++;
    return {
      [Symbol.dispose]: () => {
        this.users--;
        this.usedAt = Date.now();
      },
    };
  }

  /** Whether its files are no longer those that were opened. */
  isStale(): boolean {
    const { stateDir } = this.project;
    return fileIdentity(stateDir) !== this.identity || anyDatabaseReplaced(stateDir);
  }

  /** Returns whether it should be closed. */
  tick(): boolean {
    const { project, opened } = this;
    if (isStateWanted(project.stateDir)) return true;
    if (++this.ticks % TICKS_A_LOOK > 0) return false;
    if (this.isStale() || !kindOf(project.root) || opened?.isOutdated?.()) return true;
    const { idle_timeout } = settingsOf(project);
    const idleMs = 1000 * (typeof idle_timeout === "number" && idle_timeout >= 1 ? idle_timeout : IDLE_SECONDS);
    opened?.tick?.();
    return !isEnabled(project) || (this.users === 0 && !opened?.isWorking && Date.now() - this.usedAt > idleMs);
  }

  async close(): Promise<void> {
    await (await this.work.catch(() => undefined))?.close?.();
    while (this.users > 0) await Bun.sleep(5);
    this.resources[Symbol.dispose]();
  }
}

export class Projects {
  private readonly byState = new Map<string, OpenProject>();
  private latest: OpenProject | undefined;

  constructor(private readonly opener: Opener) {}

  get size(): number {
    return this.byState.size;
  }

  peek({ stateDir }: Project): OpenProject | undefined {
    return this.byState.get(stateDir);
  }

  /** The project that the next request is most likely for, if it is not stale. */
  checkLatest(): OpenProject | undefined {
    return this.latest?.isStale() ? undefined : this.latest;
  }

  async open(project: Project, checked?: OpenProject): Promise<OpenProject> {
    if (this.peek(project) !== checked && this.peek(project)?.isStale()) await this.release(project);
    const open = this.byState.getOrInsertComputed(project.stateDir, () => new OpenProject(project, this.opener));
    await open.work.catch(async (error) => {
      await this.release(project);
      throw error;
    });
    this.latest = open;
    return open;
  }

  async release(project: Project): Promise<void> {
    const open = this.peek(project);
    if (this.latest === open) this.latest = undefined;
    this.byState.delete(project.stateDir);
    await open?.close();
  }

  async tick(): Promise<void> {
    for (const open of [...this.byState.values()])
      if (bestEffort(open.project, "service tick", () => open.tick()) ?? true) await this.release(open.project);
  }

  async close(): Promise<void> {
    await Promise.all([...this.byState.values()].map(({ project }) => this.release(project)));
  }
}
