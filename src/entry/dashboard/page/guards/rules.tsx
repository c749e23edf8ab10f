import type { JSX } from "preact";
import { TREND_DAYS } from "../../../../core/operation/overview.ts";
import { useCall } from "../core/use-call.ts";
import { counted, grouped, holds } from "../core/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { useQuery } from "../parts/search-box.tsx";

const DEATHS = { no_file_in_scope: "dead: no file is in its scope", never_fired: "dead: it has never fired" };

export function Rules(): JSX.Element {
  const query = useQuery();
  const answer = useCall("rules_stats", {});
  const decided = useCall("guard_stats", {}).data?.rules;
  const stopsOf = (name: string): number => decided?.find(({ rule }) => rule === name)?.stops ?? 0;
  const dead = answer.data?.rules.filter((rule) => rule.dead).length;
  return (
    <Card
      title="The project's own rules"
      aside={!!dead && <Badge tone="warn">{counted(dead, "looks dead", "look dead")}</Badge>}
    >
      <Loaded answer={answer}>
        {({ rules }) =>
          rules.length === 0 ? (
            <Empty icon="guards" title="This project has no rules of its own" commands={["rutter rules init"]}>
              A guardrail refuses what your project forbids, and a breadcrumb gives an agent a note when it touches a
              file.
            </Empty>
          ) : (
            <>
              <div class="scrolls">
                <table>
                  <thead>
                    <tr>
                      <th>Rule</th>
                      <th>Kind</th>
                      <th class="number">Stops</th>
                      <th class="number">Hits</th>
                      <th class="number">Repeats</th>
                      <th class="number">Sessions</th>
                      <th>Health</th>
                    </tr>
                  </thead>
                  <tbody>
                    {rules
                      .filter(({ rule }) => holds([rule], query))
                      .sort((a, b) => stopsOf(b.rule) - stopsOf(a.rule))
                      .map(({ rule, kind, hits, repeats, sessions, dead: death }) => (
                        <tr key={`${kind} ${rule}`} data-row tabIndex={-1}>
                          <th scope="row">{rule}</th>
                          <td class="quiet">{kind}</td>
                          <td class="number">{grouped(stopsOf(rule))}</td>
                          <td class="number">{grouped(hits)}</td>
                          <td class="number">{grouped(repeats)}</td>
                          <td class="number">{grouped(sessions)}</td>
                          <td>
                            {death ? (
                              <Badge tone="warn">{DEATHS[death]}</Badge>
                            ) : hits > 0 ? (
                              <Badge tone="good">in use</Badge>
                            ) : (
                              <Badge>not fired yet</Badge>
                            )}
                          </td>
                        </tr>
                      ))}
                  </tbody>
                </table>
              </div>
              <p class="footnote">
                Stops are the calls that a rule denied or asked about in {TREND_DAYS} days. Hits are all the times that
                it has fired, warnings and notes included. A repeat is one agent meeting the same refusal again, so that
                rule's message may need work.
              </p>
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
