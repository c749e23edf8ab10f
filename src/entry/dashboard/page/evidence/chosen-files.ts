import type { ReportedFile, Xray } from "../../../../features/evidence/index.ts";
import { useRoute } from "../core/route.ts";
import { holds } from "../core/words.ts";
import { useQuery } from "../parts/search-box.tsx";

/** Those in the address's folder and state that match its search, in review order. */
export function useChosenFiles({ files }: Xray): ReportedFile[] {
  const { folder = "", show } = useRoute().params;
  const query = useQuery();
  return files.filter(
    ({ path, state }) => path.startsWith(folder) && (show ?? state) === state && holds([path], query),
  );
}
