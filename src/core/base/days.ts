const twoDigits = (number: number): string => String(number).padStart(2, "0");

/** In this machine's time zone. */
const dayOf = (time: Date): string =>
  `${time.getFullYear()}-${twoDigits(time.getMonth() + 1)}-${twoDigits(time.getDate())}`;

/** The last days up to today, oldest first, each with what happened on it. */
export function byDay<Event extends { at: string }>(
  events: Event[],
  count: number,
): { day: string; events: Event[] }[] {
  const grouped = Map.groupBy(events, ({ at }) => dayOf(new Date(at)));
  const now = new Date();
  return Array.from({ length: count }, (_, at) => {
    const day = dayOf(new Date(now.getFullYear(), now.getMonth(), now.getDate() - (count - 1 - at)));
    return { day, events: grouped.get(day) ?? [] };
  });
}
