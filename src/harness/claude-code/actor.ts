export function actorOf(session: string, agent?: string | null, harness = "claude-code"): string {
  return agent ? `${harness}:${session}:${agent}` : `${harness}:${session}`;
}
