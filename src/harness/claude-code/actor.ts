export function actorOf(session: string, agent?: string | null): string {
  return agent ? `claude-code:${session}:${agent}` : `claude-code:${session}`;
}
