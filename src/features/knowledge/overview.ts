import { counted } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Need, Overview } from "../../core/operation/overview.ts";
import { allCorpora } from "./corpora.ts";
import { lastState } from "./freshness.ts";
import { basesOn } from "./history/bases.ts";
import { withIndexIfAny } from "./knowledge-index.ts";
import { conditionOf } from "./status.ts";

async function pastIn({ project }: Context): Promise<string> {
  const counts = basesOn(project).map(async (base) =>
    counted(await (await import("./history/upkeep.ts")).countIn(project, base), `past ${base.unit}`),
  );
  return (await Promise.all(counts)).join(", ");
}

export async function overviewOf(context: Context): Promise<Overview> {
  const corpora = allCorpora(context);
  const past = await pastIn(context);
  if (corpora.length === 0) return { summary: past || "No knowledge bases.", begin: "rutter knowledge add --help" };
  const bases = await withIndexIfAny(context, async (index) =>
    corpora
      .map((corpus) => lastState(context, index, corpus))
      .map((corpusState) => ({ ...conditionOf(corpusState), ...corpusState.view.totals() })),
  );
  const total = (name: "files" | "chunks"): number => bases.reduce((sum, base) => sum + base[name], 0);
  const unfinished = bases.filter(({ state }) => state === "indexing").length;
  const needs = bases.flatMap(({ name, problem }): Need[] =>
    problem
      ? [
          {
            kind: "unusable",
            subject: name,
            text: `${name} cannot be searched. ${problem}`,
            command: `rutter knowledge status ${name}`,
          },
        ]
      : [],
  );
  return {
    summary: `${counted(bases.length, "base")}, ${counted(total("files"), "file")}${unfinished > 0 ? `, ${unfinished} not fully built` : ""}${past && `; ${past}`}`,
    needs,
    figures: [
      { label: bases.length === 1 ? "base" : "bases", value: bases.length },
      { label: "files", value: total("files") },
      { label: "passages", value: total("chunks") },
      { label: "not fully built", value: unfinished, tone: "busy" },
    ],
    shares: { label: "Files in each base", parts: bases.map(({ name, files }) => ({ label: name, value: files })) },
  };
}
