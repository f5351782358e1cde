import { count } from "../base/words.js";
import type { CatalogOutcome } from "../pipeline/notify/notification.js";
import { bold } from "./style.js";

/** A line for each catalog that had events. */
export function catalogsView(outcomes: readonly CatalogOutcome[] = []): string[] {
  return outcomes.flatMap(({ catalog, sent, waiting, refused }) => {
    if (!sent && !waiting && !refused) return [];
    return `catalog ${bold(catalog)}: ${count(sent, "event")} sent, ${waiting} left${refused ? `, ${refused} refused` : ""}`;
  });
}
