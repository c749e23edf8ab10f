import type { Run } from "../../../core/shell/effects.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { ASK_THE_USER, firstRun, type Rule } from "../rule.ts";
import { destructiveStatement } from "./queries.ts";

const LOCAL =
  /^(?:\w+:\/\/)?(?:[^/@]*@)?(?:localhost|127\.|0\.0\.0\.0|\[::1\]|:\d|[\w.-]+\.(?:localhost|test)\b|httpbin\.org)/;
/** Elasticsearch, CouchDB, Qdrant, Meilisearch, Typesense, InfluxDB, Consul, etcd, RabbitMQ and ArangoDB. */
const STORE_PORT = /:(?:9200|5984|6333|7700|8108|8086|8500|2379|15672|8529)\b/;
const WHOLE_STORE = /\/(?:_all|\*|[\w-]+\*|(?:collections|indexes|databases|buckets|v1\/schema)\/[^/]+)\/?(?:\?|$)/;
const ONE_RECORD = /\/(?:_doc|documents|points|_search|_pit)\/.|^\0.*\/\d+$/;
const WIPING_PATH =
  /\/(?:_delete_by_query|delete_series|(?:delete|drop|flush|purge)[-_]?all|wipe|truncate|purge_cache|(?:db|database)[/_-]reset|reset[-_](?:db|database|all))\b/i;
const WIPING_BODY =
  /\bmutation\b[^}]*?\b(?:\w+Delete|delete[A-Z]\w*)\s*\(|\bdelete\W+query\W+\*:\*|"delete_?all"\s*:\s*true/i;

function destroys({ program, args }: Run): boolean {
  if (!isAmong(program, "curl wget http https xh")) return false;
  const urls = args.filter((arg) => /^(?:https?:\/\/|\0|:\d|[\w.-]+(?::\d+)?\/)/.test(arg));
  const isDelete = args.some((arg) => /^(?:-\w*X|--request=|--method=)?DELETE$/i.test(arg));
  // On the application being written, removing one record is an everyday test.
  const isOfValue = (url: string): boolean =>
    !ONE_RECORD.test(url) && (!LOCAL.test(url) || STORE_PORT.test(url) || WHOLE_STORE.test(url));
  // In Firebase this is the whole database.
  if (args.includes("PUT") && urls.some((url) => /\/\.json(?:\?|$)/.test(url))) return true;
  if (isDelete) return urls.some(isOfValue);
  const queries = args.map((arg) => arg.replace(/^(?:.*[?&])?(?:q|query)=/, "").replace(/\+|%20/g, " "));
  return (
    urls.some((url) => WIPING_PATH.test(url)) ||
    (urls.some((url) => !LOCAL.test(url) || url.includes("/solr/")) && args.some((arg) => WIPING_BODY.test(arg))) ||
    (urls.some((url) => /:(?:8123|8086)\b/.test(url)) && destructiveStatement(queries) !== undefined)
  );
}

export const deleteRequest: Rule = {
  name: "delete-request",
  summary: "An HTTP request deletes on another host, or drops an index or a whole store.",
  level: "ask",
  // An address or a header may hold a credential, so the command is not quoted.
  judge: (subject) =>
    firstRun(
      subject,
      (run) => destroys(run) && `${run.program} would ask a server to delete what it holds.`,
      `Look first, with a GET. ${ASK_THE_USER}`,
    ),
};
