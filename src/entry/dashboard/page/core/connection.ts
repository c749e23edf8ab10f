// The token, and whether the server takes it. Storage, unlike a cookie, belongs to one port.
import { Shared } from "./shared.ts";
import { keep, recall } from "./storage.ts";

export type Connection = "open" | "no-token" | "refused" | "stopped";

const TOKEN = "token";
const RETRY_MS = 2000;
const OVERDUE_MS = 5000;

export const connection = new Shared<Connection>("open");

/** How many calls the server should have answered by now. */
export const overdue = new Shared(0);

const storedToken = (): string | undefined => recall("localStorage", TOKEN);

async function post(name: string, input: object, token: string | undefined): Promise<Response | undefined> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  let isOverdue = false;
  const timer = setTimeout(() => {
    isOverdue = true;
    overdue.set(overdue.value + 1);
  }, OVERDUE_MS);
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(input) }).catch(
    () => undefined,
  );
  clearTimeout(timer);
  if (isOverdue) overdue.set(overdue.value - 1);
  return response;
}

/** Undefined when the server is gone. */
export async function send(name: string, input: object): Promise<Response | undefined> {
  const token = storedToken();
  const response = token ? await post(name, input, token) : undefined;
  // An answer to an earlier token says nothing of this one.
  if (token === storedToken())
    connection.set(!token ? "no-token" : !response ? "stopped" : response.status === 401 ? "refused" : "open");
  return response;
}

async function takeTokenFromAddress(): Promise<void> {
  const [, kind, secret] = /^#(token|code)=(\w*)/.exec(location.hash) ?? [];
  if (!kind) return;
  history.replaceState(null, "", "#/");
  const token = kind === "code" ? (await (await post("token", {}, secret))?.json())?.token : secret;
  if (!token) return;
  keep("localStorage", TOKEN, token);
  connection.set("open");
}

function retry(): void {
  if (connection.value !== "open" && !document.hidden) void send("status", {});
}

export async function watchConnection(): Promise<void> {
  await takeTokenFromAddress();
  if (!storedToken()) connection.set("no-token");
  addEventListener("hashchange", takeTokenFromAddress);
  // Another tab may have been given a new token.
  addEventListener("storage", retry);
  setInterval(() => connection.value === "stopped" && retry(), RETRY_MS);
}
