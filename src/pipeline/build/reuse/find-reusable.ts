// Decides, before a run builds anything, which products can take their results from an earlier run.
import { copyFile } from "node:fs/promises";
import { assertPresent, DataRaftError, errorCode } from "../../../base/errors.js";
import { hashAndSyncEarly } from "../../../base/hash.js";
import type { ReadyFile } from "../../../engines/backend.js";
import { type ResultCache, unlessFileFails } from "../../../storage/local/result-cache.js";
import { checkIntegrity } from "../../../store/integrity.js";
import { tryRead } from "../../../store/record-file.js";
import { isDated } from "../../plan/released-specs.js";
import type { RunContext } from "../../shared/context.js";
import { isReusable, type KeySetting, keyOf, type SavedResult } from "./saved-result.js";

export interface ReuseSetting extends KeySetting {
  cache: ResultCache<SavedResult>;
  /** The products of the run, in build order. */
  order: readonly string[];
  /** Those that get a release. */
  wanted: readonly string[];
}

/** A saved result, with those of its files that the run needs. All have been verified. */
export interface Reusable {
  saved: SavedResult;
  failingRows: string[];
  rows?: string;
  /** A copy of the release that has the same rows. */
  release?: ReadyFile;
}

export function hasChangeRules({ graph }: KeySetting, id: string): boolean {
  return graph.product(id).rules.some(({ form }) => form === "change");
}

export function readersOf({ graph, order }: ReuseSetting, id: string): string[] {
  return order.filter((other) => other !== id && [...graph.parents(other), ...graph.referenced(other)].includes(id));
}

/** The saved results whose specs and inputs are still the same. The others are removed. */
export async function unchangedResults(context: RunContext, setting: ReuseSetting): Promise<Map<string, SavedResult>> {
  const { cache, graph, order } = setting;
  const unchanged = new Map<string, SavedResult>();
  for (const id of await cache.products()) {
    if (graph.find(id)?.id === id && !order.includes(id)) continue;
    const saved = order.includes(id) && isReusable(setting, id) ? await cache.read(id) : undefined;
    // The build reports an input that is missing or changing.
    const key = await (saved && keyOf(context, setting, id))?.catch((error: unknown) => {
      if (!(error instanceof DataRaftError || errorCode(error))) throw error;
    });
    if (saved && saved.key === key) unchanged.set(id, saved);
    else await cache.remove(id);
  }
  return unchanged;
}

/**
 * A copy of the product's last release, if that is intact and was made from the saved result. Copying all products
 * now, in parallel, is quicker than at each commit. Only the copy needs to be hashed.
 */
async function copyOfRelease(
  { store, scratch, signal }: RunContext,
  id: string,
  saved: SavedResult,
): Promise<ReadyFile | undefined> {
  const found = await tryRead(async () => {
    const releases = await store.releases(id);
    const entry = releases.notWithdrawn().at(-1);
    const manifest = entry && (await releases.manifest(entry.id));
    if (!entry || !manifest || (manifest.reused_from ?? manifest.run_id) !== saved.run_id) return undefined;
    if ((await checkIntegrity(releases, entry, signal, "manifest")).status !== "verified") return undefined;
    const [[original], path] = [await releases.paths(manifest), scratch.file("parquet")];
    await copyFile(assertPresent(original), path);
    const { columns, sorted, files } = manifest;
    const sha256 = hashAndSyncEarly(path, signal);
    return (await sha256) === files[0]?.sha256 ? { path, columns, sorted, sha256 } : undefined;
  });
  return found instanceof Error ? undefined : found;
}

export async function findReusable(
  context: RunContext,
  setting: ReuseSetting,
  unchanged: ReadonlyMap<string, SavedResult>,
): Promise<Map<string, Reusable>> {
  const { cache, graph, order, wanted } = setting;
  const decisions = new Map<string, Promise<Reusable | undefined>>();
  const decide = async (id: string, saved: SavedResult): Promise<Reusable | undefined> => {
    const fileOf = ({ sha256 }: { sha256: string }): Promise<string | undefined> =>
      cache.file(id, sha256, context.scratch, context.signal);
    // A reader that has no decision yet, or none at all, may be built.
    const isRead = (await Promise.all(readersOf(setting, id).map((other) => decisions.get(other)))).includes(undefined);
    const mayBeRepeated = isDated(graph, id) && (await context.store.products()).includes(id);
    const isScanned = wanted.includes(id) || hasChangeRules(setting, id) || mayBeRepeated;
    const release = isScanned ? await unlessFileFails(() => copyOfRelease(context, id, saved)) : undefined;
    // A release does not have the rows' origins, which a reader's failing rows need.
    const needsFile = isRead || (isScanned && !release);
    const rows = needsFile && saved.file ? await fileOf(saved.file) : undefined;
    const failingRows = await Promise.all(saved.failing_rows.map(fileOf));
    if ((needsFile && !rows) || !failingRows.every((path) => path !== undefined)) return undefined;
    return { saved, failingRows, rows, release };
  };
  // Readers come first, because a product whose readers are all reused needs no rows.
  for (const id of order.toReversed()) {
    const saved = unchanged.get(id);
    if (saved) decisions.set(id, decide(id, saved));
  }
  const decided = await Promise.all([...decisions].map(async ([id, decision]) => [id, await decision] as const));
  return new Map(decided.flatMap(([id, reusable]) => (reusable ? [[id, reusable]] : [])));
}
