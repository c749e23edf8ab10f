import type { JSX } from "preact";
import type { Result } from "../../../../features/knowledge/index.ts";
import { useCall } from "../core/use-call.ts";
import { Badge } from "../parts/badge.tsx";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Empty } from "../parts/empty.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { Excerpt } from "./excerpt.tsx";

const FOUND_AT_MOST = 12;
/** No knowledge base can have this name. */
const EVERY = "*";

function Found({ result, query }: { result: Result; query: string }): JSX.Element {
  const { file, page, start_line, end_line, heading, snippet, text, source, date } = result;
  const lines = start_line === end_line ? start_line : `${start_line}–${end_line}`;
  return (
    <article class="card found" data-row tabIndex={-1}>
      <div class="card-head">
        <h2>
          <code>
            {result.open ?? file}
            {!result.open && <span class="quiet">{page ? ` page ${page}` : `:${lines}`}</span>}
          </code>
        </h2>
        <span class="meta">
          {date && <span>{[date.slice(0, 10), result.branch, result.agent].filter(Boolean).join(", ")}</span>}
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

export function Results({ query, names }: { query: string; names: string[] }): JSX.Element {
  const options = Object.fromEntries([[EVERY, "All"], ...names.map((name) => [name, name])]);
  const base = useChoice("base", options);
  const answer = useCall("knowledge_search", {
    query,
    limit: FOUND_AT_MOST,
    knowledge_bases: base === EVERY ? [] : [base],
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
            {results.map((result) => (
              <Found
                key={`${result.open ?? result.file} ${result.page} ${result.start_line}`}
                result={result}
                query={query}
              />
            ))}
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
