// Messages, and the whole picture for a person or an outside board.
import * as v from "valibot";
import { Failure, usageFailure } from "../../core/base/failure.ts";
import { choice, wholeNumber } from "../../core/base/issues.ts";
import { ageOf, columns, counted } from "../../core/base/words.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import { snapshot as atOneMoment } from "../../core/store/database.ts";
import { callerOf } from "./callers.ts";
import { acknowledge, takeMail } from "./delivery.ts";
import { change, currentStore } from "./expiry.ts";
import { IN_ORDER, isOver } from "./graph.ts";
import { loopsWhere } from "./loops.ts";
import { addressOfTask, type Message, post, refuseFlood } from "./messages.ts";
import { itemsWhere, QUEUE_ORDER } from "./queue/items.ts";
import { landedStore } from "./queue/landing.ts";
import { defineCommand, Id, Name, OWNER_HELP, Prose } from "./schemas.ts";
import type { TaskStore } from "./store.ts";
import { isoTime, itemView, type MessageView, messageView, taskView } from "./views.ts";
import { renderTasks } from "./wording.ts";

const SNAPSHOT_VERSION = 1;
const RECENT_MESSAGES = 200;

function agentsIn(store: TaskStore) {
  const active = store.tasks("state = 'active'");
  return store
    .all<{ actor: string; type: string; workspace: string; started_at: number; ended_at: number | null }>(
      "SELECT * FROM agent ORDER BY started_at",
    )
    .map(({ actor, type, workspace, started_at, ended_at }) => ({
      ...{ id: actor, session: sessionOf(actor), type, workspace },
      started_at: isoTime(started_at),
      ended_at: isoTime(ended_at),
      tasks: active.filter((task) => task.actor === actor).map(({ id }) => id),
    }));
}

const renderMessages = (messages: MessageView[]): string =>
  messages
    .map(
      ({ id, from, to, status, sent_at, text }) =>
        `${id}. ${from} to ${to}, ${ageOf(sent_at ?? "")}, ${status}:\n${text.replace(/^/gm, "  ")}`,
    )
    .join("\n");

const message = defineCommand({
  name: "control_message",
  summary: "Send text to a task's owner, an agent or a session. It arrives with their next prompt or tool call.",
  tier: "write",
  input: v.strictObject({
    text: Prose,
    task: v.optional(Id),
    agent: v.optional(Name),
    session: v.optional(Name),
    from: v.optional(Name),
  }),
  cli: {
    positionals: ["text"],
    stdin: "text",
    only: ["from"],
    help: {
      task: "To whoever holds it, now or next. Beside an agent or session, it is what the message is about",
      agent: "An id, an owner's name, or a type such as main; the first such agent gets it",
      session: "A session's id",
      from: OWNER_HELP,
    },
  },
  run({ text, task: id, agent, session, from }, context) {
    if (agent && session) throw usageFailure("Name an agent or a session, not both.");
    const { name, isPerson, actor } = callerOf(context);
    const sender = isPerson ? (from ?? "a person's terminal") : `${name} (${actor})`;
    return change(context, (store) => {
      const task = id ? store.task(id) : undefined;
      const parent = agent === "main" && actor !== sessionOf(actor) ? sessionOf(actor) : undefined;
      const named = agent ? `agent:${parent ?? agent}` : session && `session:${session}`;
      if (!named && task && isOver(task))
        throw new Failure("bad_state", `${task.id} is ${task.state}, so nobody would get that.`);
      // An owner's name lasts only as long as its lease.
      const [owned] = agent ? store.tasks("state = 'active' AND owner = ? AND NOT is_open", agent) : [];
      const address = (owned && `agent:${owned.actor}`) || named || (task && addressOfTask(task));
      if (!address) throw usageFailure("Name a task, an agent or a session to send it to.");
      refuseFlood(store, address);
      const sent = post(store, sender, address, text, task?.id, actor);
      const isKnown =
        !named ||
        owned !== undefined ||
        store.column(
          "SELECT 1 FROM agent WHERE ended_at IS NULL AND (actor = ?1 OR substr(actor, -length(?1) - 1) = ':' || ?1 OR type = ?1) UNION SELECT 1 FROM task WHERE state = 'active' AND owner = ?1",
          agent ?? session ?? "",
        ).length > 0;
      return { id: sent, to: address, status: "queued", recipient_known: isKnown };
    });
  },
  render: ({ id, to, recipient_known }) =>
    `Message ${id} waits for ${to}.${recipient_known ? "" : " Nobody of that name is at work now: see `rutter control snapshot`."}`,
});

const messages = defineCommand({
  name: "control_messages",
  summary: "List messages, without delivering them.",
  tier: "read",
  input: v.strictObject({
    id: v.optional(wholeNumber(1, Number.MAX_SAFE_INTEGER)),
    status: v.optional(choice(["queued", "delivered"])),
  }),
  cli: { positionals: ["id"], help: { id: "Only this one", status: "queued or delivered" } },
  paged: true,
  run: ({ id = null, status = null }, context) => ({
    messages: currentStore(context)
      .all<Message>(
        "SELECT * FROM message WHERE (?1 IS NULL OR id = ?1) AND (?2 IS NULL OR (delivered_at IS NULL) = (?2 = 'queued')) ORDER BY id",
        id,
        status,
      )
      .map(messageView),
  }),
  render: (result) => renderMessages(result.messages) || "There are no such messages.",
});

const inbox = defineCommand({
  name: "control_inbox",
  summary: "Take your waiting messages, where no hook brings them.",
  tier: "write",
  input: v.strictObject({ owner: v.optional(Name) }),
  cli: { only: ["owner"], help: { owner: OWNER_HELP } },
  paged: true,
  async run({ owner }, context) {
    const caller = callerOf(context, owner);
    using mail = await takeMail(caller, context);
    if (mail) acknowledge(mail.messages, caller, context);
    return { messages: (mail?.messages ?? []).map((one) => messageView({ ...one, delivered_at: Date.now() })) };
  },
  render: (result) => renderMessages(result.messages) || "No message waits for you.",
});

const snapshot = defineCommand({
  name: "control_snapshot",
  summary:
    "Show agents, sessions, tasks, the queue, loops and messages at one moment. With --json, one versioned document.",
  tier: "read",
  input: v.strictObject({}),
  paged: true,
  run(_, context) {
    const store = landedStore(context);
    return atOneMoment(store.db, () => {
      const agents = agentsIn(store);
      const recent = `SELECT * FROM message WHERE delivered_at IS NULL OR id > (SELECT max(id) FROM message) - ${RECENT_MESSAGES} ORDER BY id`;
      return {
        version: SNAPSHOT_VERSION,
        project_root: context.project.mainRoot,
        generated_at: new Date().toISOString(),
        agents,
        sessions: agents
          .filter(({ id, session }) => id === session)
          .map(({ id, workspace, started_at, ended_at }) => ({ id, workspace, started_at, ended_at })),
        tasks: store.tasks(`true ${IN_ORDER}`).map((task) => taskView(store, task)),
        integrations: itemsWhere(store, `true ${QUEUE_ORDER}`).map(itemView),
        loops: loopsWhere(store, "true"),
        messages: store.all<Message>(recent).map(messageView),
      };
    });
  },
  render({ agents, tasks, integrations, messages: all }) {
    const atWork = agents.filter(({ ended_at }) => !ended_at);
    const open = tasks.filter(({ state }) => state !== "integrated" && state !== "cancelled");
    const queued = integrations.filter(({ state }) => state === "queued").length;
    const waiting = all.filter(({ status }) => status === "queued").length;
    return [
      `${counted(atWork.length, "agent")} at work, ${counted(open.length, "open task")}, ${queued} queued, ${counted(waiting, "message")} waiting.`,
      ...columns(atWork.map(({ id, type, workspace }) => [id, type, workspace])),
      renderTasks(open),
    ]
      .join("\n")
      .trim();
  },
});

export const CONTROL_COMMANDS = [message, messages, inbox, snapshot];
