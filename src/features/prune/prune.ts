import { filterAsync, someAsync } from "../../base/async.js";
import { dateAt } from "../../base/time.js";
import { pinnedInputs } from "../../graph/dependencies.js";
import { portsOf, undelivered } from "../../pipeline/deliver/deliver.js";
import { PortTarget } from "../../pipeline/deliver/port-target.js";
import { findPin } from "../../pipeline/plan/pins.js";
import type { WriterOptions } from "../../pipeline/shared/context.js";
import type { Project } from "../../project/project.js";
import type { Settings } from "../../spec/project-settings.js";
import { ResultCache } from "../../storage/local/result-cache.js";
import { checkIntegrity, isIntact } from "../../store/integrity.js";
import { PortRecords } from "../../store/port-records.js";
import { compareRank, type ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { Releases } from "../../store/releases.js";
import { isChecked } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import { UnusedData } from "../../store/unused-data.js";

export interface PruneOptions extends WriterOptions {
  select?: readonly string[];
  exclude?: readonly string[];
  /** Also prunes releases whose business date is before this date. */
  before?: string;
  /** Without it, nothing is removed. */
  apply?: boolean;
}

interface ListedRelease {
  product: string;
  id: string;
  business_date: string;
  reason: string;
}

export interface Pruning {
  applied: boolean;
  /** The releases whose data is removed. */
  releases: ListedRelease[];
  /** The releases that qualify for pruning but are still needed. */
  kept: ListedRelease[];
  /** Files of old failing rows. */
  row_files: string[];
}

/** Maps `product@release` to why it must stay. An unreadable report throws, because it might need any release. */
async function neededReleases({ graph, settings }: Project, store: Store): Promise<Map<string, string>> {
  const needed = new Map<string, string>();
  for (const name of await store.reports.names()) {
    for (const { metric, release } of (await store.reports.read(name)).metrics)
      needed.set(`${metric.product}@${release}`, `the report ${name} uses it`);
  }
  for (const id of graph.ids()) {
    for (const input of pinnedInputs(graph.product(id))) {
      const found = await findPin(await store.releases(input.product), input, dateAt(new Date(), settings.timezone));
      if (found) needed.set(`${input.product}@${found.entry.id}`, `${id} is pinned to it`);
    }
  }
  return needed;
}

/** A view has no rows of its own, so it would break with its release's table. */
async function isInView(releases: Releases, entry: ReleaseEntry, settings: Settings): Promise<boolean> {
  return someAsync(await new PortRecords(releases).ports(entry.id), async ({ definition: { target } }) => {
    const to = target && new PortTarget(settings, target, entry);
    const record = to?.endpoint.adapter?.target?.isView ? await to.lastRecord(releases) : undefined;
    return record?.written?.release === entry.id || record?.intent?.release === entry.id;
  });
}

async function classifyReleases(
  project: Project,
  releases: Releases,
  needed: Map<string, string>,
  options: PruneOptions,
  result: Pruning,
): Promise<UnusedData> {
  const { product } = releases;
  const leaving: ListedRelease[] = [];
  const intact = new Map<ReleaseEntry, boolean>();
  const isDamaged = async (entry: ReleaseEntry): Promise<boolean> => {
    if (!intact.has(entry)) intact.set(entry, isIntact(await checkIntegrity(releases, entry, options.signal)));
    return !intact.get(entry);
  };
  const newest = new Map(releases.notWithdrawn().map((entry) => [entry.businessDate, entry]));
  const current = releases.current();
  const outstanding = await new PortRecords(releases).outstanding();
  const hasUndeliveredPort = async (entry: ReleaseEntry): Promise<boolean> => {
    if (!outstanding.includes(entry)) return false;
    const ports = await portsOf(project.graph.find(product), releases, entry.id);
    return (await undelivered(project.settings, releases, entry, ports)).length > 0;
  };
  for (const entry of releases.list()) {
    const successor = newest.get(entry.businessDate);
    const isReplaced = successor && compareRank(successor, entry) > 0;
    const isOld = entry.businessDate < (options.before ?? "");
    const isPruned = releases.isPruned(entry.id);
    if (!(isReplaced || isOld || isPruned)) continue;
    const reason = isReplaced
      ? `${successor.id} replaced it`
      : `it is for a date before ${options.before ?? "the cutoff of an earlier prune"}`;
    const listed = { product, id: entry.id, business_date: entry.businessDate };
    if (isPruned) {
      leaving.push({ ...listed, reason });
      continue;
    }
    const replacement = isOld ? current : successor;
    let need = needed.get(`${product}@${entry.id}`);
    if (entry === current) need = "it is current";
    else if (await hasUndeliveredPort(entry)) need ??= "a port has not received it yet";
    else if (await isInView(releases, entry, project.settings)) need ??= "the view of a port shows it";
    else if (replacement && (await isDamaged(replacement))) need ??= `${replacement.id}, which follows it, is damaged`;
    if (need) result.kept.push({ ...listed, reason: need });
    else leaving.push({ ...listed, reason });
  }
  const ids = leaving.map(({ id }) => id);
  const unused = await UnusedData.open(releases, ids, Boolean(project.graph.find(product)?.strategy));
  // A release that is pruned already has data left after a kill, or if other releases needed that data until now.
  const withData = await unused.withData(ids);
  result.releases.push(...leaving.filter(({ id }) => !releases.isPruned(id) || withData.includes(id)));
  return unused;
}

/** Failing rows are kept if `rows` can still reach them through a product's last run or an unpruned release. */
async function oldRowFiles(
  store: Store,
  products: readonly string[] | undefined,
  pruned: readonly ListedRelease[],
): Promise<string[]> {
  const open = new Set((await store.runs.openRuns()).map(({ runId }) => runId));
  const files = (await store.failingRows.list()).filter(
    ({ runId, product }) => !open.has(runId) && (!products || products.includes(product)),
  );
  const reachable = new Set<string>();
  for (const product of new Set(files.map((file) => file.product))) {
    const last = await store.runs.latest(product, isChecked);
    for (const { path } of (last &&
      (await store.runs.find(last.run_id))?.products.find(({ id }) => id === product)?.failing_rows) ||
      [])
      reachable.add(path);
  }
  const snapshots = new Map<string, Releases>();
  const hasKeptRelease = async (runId: string): Promise<boolean> => {
    const run = await tryRead(() => store.runs.find(runId));
    if (run instanceof Error) return true;
    return someAsync(run?.products ?? [], async ({ id, release, status }) => {
      if (!release || status === "cached") return false;
      const releases = snapshots.get(id) ?? (await store.releases(id));
      snapshots.set(id, releases);
      return !releases.isPruned(release) && !pruned.some((one) => one.product === id && one.id === release);
    });
  };
  return (
    await filterAsync(files, async ({ runId, path }) => !reachable.has(path) && !(await hasKeptRelease(runId)))
  ).map(({ path }) => path);
}

/** Lists what can be removed, and removes it if `options.apply` is set. The caller holds the locks. */
export async function pruneStore(
  project: Project,
  store: Store,
  products: readonly string[],
  options: PruneOptions,
): Promise<Pruning> {
  const result: Pruning = { applied: Boolean(options.apply), releases: [], kept: [], row_files: [] };
  const needed = await neededReleases(project, store);
  const unused = new Map<string, UnusedData>();
  for (const product of products)
    unused.set(product, await classifyReleases(project, await store.releases(product), needed, options, result));
  const isPartial = options.select?.length || options.exclude?.length;
  result.row_files = await oldRowFiles(store, isPartial ? products : undefined, result.releases);
  if (!options.apply) return result;
  for (const [product, data] of unused) {
    const ids = result.releases.flatMap((release) => (release.product === product ? release.id : []));
    await data.prune(ids, options.signal);
  }
  // Saved results hold rows too, also of products that have no releases.
  const cache = new ResultCache(project.settings);
  for (const product of await cache.products()) await cache.remove(product);
  for (const path of result.row_files) {
    const table = await store.failingRows.tableAt(path);
    if (table) await store.tables.drop(table);
    await store.failingRows.remove(path);
  }
  return result;
}
