import type { JSX } from "preact";
import type { Result } from "../../../../features/knowledge/index.ts";
import { linkTo, useRoute } from "../core/route.ts";
import { useCall } from "../core/use-call.ts";
import { capitalised } from "../core/words.ts";
import { idIn } from "../history/ids.ts";
import { Ago } from "../parts/ago.tsx";
import { Badge } from "../parts/badge.tsx";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Empty } from "../parts/empty.tsx";
import { useOpener } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { Excerpt } from "./excerpt.tsx";

const FOUND_AT_MOST = 12;
/** No knowledge base can have this name. */
const EVERY = "*";

function Found({ result, query }: { result: Result; query: string }): JSX.Element {
  const { file, page, start_line, end_line, heading, snippet, text, source } = result;
  const lines = start_line === end_line ? start_line : `${start_line}–${end_line}`;
  return (
    <article class="card found" data-row tabIndex={-1}>
      <div class="card-head">
        <h2>
          <code>
            {file}
            <span class="quiet">{page ? ` page ${page}` : `:${lines}`}</span>
          </code>
        </h2>
        <span class="meta">
          {heading && <span>{heading}</span>}
          {result.stale && <Badge tone="warn">the file has changed since</Badge>}
          {source && source.state !== "fresh" && <Badge tone="warn">its source is {source.state}</Badge>}
          {result.redacted && <Badge>credentials blacked out</Badge>}
          {result.truncated && <Badge>part of a long line</Badge>}
          <Badge>{result.knowledge_base}</Badge>
        </span>
      </div>
      <Excerpt text={text ?? snippet} query={query} firstLine={page || text !== undefined ? undefined : start_line} />
    </article>
  );
}

/** It opens in the history view, whichever view found it. */
function FoundInPast({ result, id, query }: { result: Result; id: string; query: string }): JSX.Element {
  const { role = "", date, branch, agent, heading, snippet, knowledge_base } = result;
  const [opener, { view }] = [useOpener(), useRoute()];
  const link = view === "history" ? opener(id) : { href: linkTo("history", { q: query, id }) };
  return (
    <a class="card found" data-row="opens" {...link}>
      <div class="card-head">
        <h2>{capitalised(role)}</h2>
        <span class="meta">
          {heading && <span>{heading}</span>}
          <span>{[agent, branch].filter(Boolean).join(", on ")}</span>
          {date && <Ago at={date} />}
          <Badge>{knowledge_base}</Badge>
        </span>
      </div>
      <Excerpt text={snippet} query={query} firstLine={undefined} />
    </a>
  );
}

export function Results({ query, names, within }: { query: string; names: string[]; within: string[] }): JSX.Element {
  const options = Object.fromEntries([[EVERY, "All"], ...names.map((name) => [name, name])]);
  const base = useChoice("base", options);
  const answer = useCall("knowledge_search", {
    query,
    limit: FOUND_AT_MOST,
    knowledge_bases: base === EVERY ? within : [base],
  });
  return (
    <>
      <div class="toolbar">
        <Choices label="Which base" look="chips" param="base" options={options} />
        {answer.data && (
          <span class="quiet">
            At most {FOUND_AT_MOST}, by {answer.data.ranked_by}
          </span>
        )}
      </div>
      <Loaded answer={answer}>
        {({ results, knowledge_bases }) => (
          <>
            {knowledge_bases.map(
              ({ name, state, problem }) =>
                state !== "ok" && (
                  <Notice key={name} tone="warn">
                    {problem ? (
                      <Prose text={`${name}: ${problem}`} />
                    ) : (
                      `${name} is still being built, so some results may be missing.`
                    )}
                  </Notice>
                ),
            )}
            {results.map((result) =>
              result.open ? (
                <FoundInPast key={result.open} result={result} id={idIn(result.open)} query={query} />
              ) : (
                <Found key={`${result.file} ${result.page} ${result.start_line}`} result={result} query={query} />
              ),
            )}
            {results.length === 0 && (
              <div class="card">
                <Empty icon="search" title="Nothing matches">
                  Try other words, an exact phrase or an identifier.
                </Empty>
              </div>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
