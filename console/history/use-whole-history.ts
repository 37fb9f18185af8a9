import { useMemo, useState } from "preact/hooks";
import type { HistoryEntry } from "../../src/router/types.js";
import { useLive } from "../live/context.js";
import { api } from "../service/api.js";

/** Gives the live first page and the older pages read so far, and a way to read the next one if there is any. */
export function useWholeHistory(): { entries: HistoryEntry[]; readMore?(): Promise<void> } {
  const { history: first, olderHistory } = useLive().fleet;
  // This also keeps the first page as it was, since new versions push entries off that page.
  const [read, setRead] = useState<{ entries: HistoryEntry[]; next: number | undefined }>();
  const { entries, next } = useMemo(() => {
    const last = first.at(-1);
    const joint =
      read?.entries.findIndex(({ version, at }) => version === last?.version && at === last.at) ?? -1;
    if (joint < 0) return { entries: first, next: olderHistory };
    return { entries: [...first, ...read!.entries.slice(joint + 1)], next: read!.next };
  }, [first, olderHistory, read]);
  const readMore = async (): Promise<void> => {
    const page = await api.history(next);
    setRead({ entries: [...entries, ...page.history], next: page.next });
  };
  return { entries, readMore: next === undefined ? undefined : readMore };
}
