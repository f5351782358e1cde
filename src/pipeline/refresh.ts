// After an earlier date has changed, publishes again the current date of the consumers that it has made stale.
import { flatMapAsync } from "../base/async.js";
import type { Project } from "../project/project.js";
import { tryRead } from "../store/record-file.js";
import type { RunReport } from "../store/records/run-report.js";
import { requestedProducts } from "./plan/selection.js";
import { StaleDates } from "./plan/stale-dates.js";
import { type PublicationSetting, type PublishOptions, runPublication } from "./publication.js";

/** The options that also hold for another date. */
function refreshOptions(options: PublishOptions): PublishOptions {
  const { signal, onProgress, memoryLimit, wait, allowFuture, actor, afterRun } = options;
  return { signal, onProgress, memoryLimit, wait, allowFuture, actor, afterRun };
}

/** `runs` have just ended, and were made with `options`. Returns the further runs. */
export async function refreshConsumers(
  project: Project,
  runs: readonly RunReport[],
  options: PublishOptions,
  setting: PublicationSetting,
): Promise<RunReport[]> {
  const { graph } = project;
  const { store } = setting;
  const last = runs.at(-1);
  if (!last) return [];
  // An unchanged product counts if it was asked for, so that repeating a killed command finishes its work.
  const changed = runs.flatMap(({ products }) => products.flatMap(({ id, status }) => (status === "cached" ? [] : id)));
  const causes = [...new Set([...changed, ...requestedProducts(graph, options.select)])];
  const affected = graph.downstream(causes.flatMap((id) => graph.children(id)));
  const selected = [...new Set(runs.flatMap((run) => run.selected))];
  const waiting = new Set(selected.filter((id) => affected.has(id)));
  const further: RunReport[] = [];
  while (waiting.size && !options.signal?.aborted) {
    const staleDates = new StaleDates(graph, store);
    const stale = await flatMapAsync(waiting, async (id) => {
      const found = await tryRead(async () => {
        const date = (await store.releases(id)).current()?.businessDate ?? "";
        return date > last.business_date && (await staleDates.of(id, date)).length ? { id, date } : [];
      });
      return found instanceof Error ? [] : found;
    });
    const [businessDate] = stale.map(({ date }) => date).sort();
    if (!businessDate) break;
    const select = stale.flatMap(({ id, date }) => (date === businessDate ? id : []));
    for (const id of select) waiting.delete(id);
    further.push(
      await runPublication(
        project,
        { ...refreshOptions(options), select, businessDate },
        { ...setting, isRefresh: true, selectedBefore: selected },
      ),
    );
  }
  return further;
}
