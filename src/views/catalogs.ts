import { count } from "../base/words.js";
import type { AlertOutcome, CatalogOutcome } from "../pipeline/notify/notification.js";
import { bold } from "./style.js";

/** A line for each catalog that had events. */
export function catalogsView(outcomes: readonly CatalogOutcome[] = []): string[] {
  return outcomes.flatMap(({ catalog, sent, waiting, refused }) => {
    if (!sent && !waiting && !refused) return [];
    return `catalog ${bold(catalog)}: ${count(sent, "event")} sent, ${waiting} left${refused ? `, ${refused} refused` : ""}`;
  });
}

/** A line for each entry of `alerts` that had messages. */
export function alertsView(outcomes: readonly AlertOutcome[] = []): string[] {
  return outcomes.flatMap(({ alert, sent, waiting }) =>
    sent || waiting ? `alert ${bold(alert)}: ${count(sent, "message")} sent, ${waiting} left` : [],
  );
}
