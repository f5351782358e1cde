// Applies the latest date's delivery to the current table of `merge` or `history`, without reading earlier deliveries.
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { type Flow, flowOf, from, namesOf, quoted, type StoredFlow } from "../../compile/flow.js";
import {
  dateLiteral,
  derived,
  isDelete,
  isIn,
  rowsWhere,
  unionAll,
  winningChanges,
  withDeliveryDate,
  withValidity,
} from "../../compile/incremental.js";
import type { ComputedTable } from "../../engines/backend.js";
import { materialise } from "../../engines/materialise.js";
import { releaseFlow } from "../../engines/release-rows.js";
import { deliveryKey, type Strategy, VALID_FROM, VALID_TO } from "../../spec/strategy.js";
import { checkFiles } from "../../store/integrity.js";
import type { DataFile, Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { sharedFiles } from "../../store/standing-deliveries.js";
import type { Build } from "./context.js";

/** The table's rows with one of these `keys` are `removed`, and `added` take their place. */
interface Replacement {
  keys: Flow;
  /** At least their partition column. */
  removed: StoredFlow;
  added: StoredFlow;
  deleted?: Flow;
}

export function columnsOnly(flow: Flow, names: readonly string[]): Flow {
  const columns = flow.columns.filter(({ name }) => names.includes(name));
  return flowOf(`select ${quoted(columns.map(({ name }) => name))} from ${from(flow)}`, columns, [], flow.dialect);
}

/** The columns that are kept of a delete. Undefined if a later delivery always wins, so that none need be kept. */
export function deleteColumns(strategy: Strategy): string[] | undefined {
  return strategy.orderBy && strategy.deleteWhen ? deliveryKey(strategy) : undefined;
}

async function mergeChanges(build: Build, table: Flow, delivery: StoredFlow, deleted?: Flow): Promise<Replacement> {
  const { context, engine, product } = build;
  const strategy = assertPresent(product.strategy);
  const { key, orderBy, partitionBy } = strategy;
  const narrow = columnsOnly(table, [...key, orderBy ?? "", partitionBy ?? ""]);
  const matched = await materialise(engine, rowsWhere(narrow, isIn(delivery, key)));
  const order = identifier(orderBy ?? "");
  const isOlder = [matched, ...(deleted ? [deleted] : [])].map((stored) =>
    isIn(stored, key, `other.${order} > data.${order}`),
  );
  const latest = winningChanges(strategy, withDeliveryDate(delivery, context.businessDate));
  const keys = orderBy ? await materialise(engine, rowsWhere(latest, `not (${isOlder.join(" or ")})`)) : delivery;
  const newDeletes = deleted && columnsOnly(rowsWhere(keys, isDelete(strategy)), namesOf(deleted));
  return {
    keys,
    removed: await materialise(engine, rowsWhere(matched, isIn(keys, key))),
    added: await materialise(engine, rowsWhere(keys, `not ${isDelete(strategy)}`)),
    deleted: newDeletes && unionAll([rowsWhere(deleted, `not ${isIn(keys, key)}`), newDeletes]),
  };
}

async function historyChanges(
  { context, engine, product }: Build,
  table: Flow,
  snapshot: StoredFlow,
): Promise<Replacement> {
  const { key } = assertPresent(product.strategy);
  const [columns, date] = [quoted(namesOf(snapshot)), dateLiteral(context.businessDate)];
  const [before, now] = [rowsWhere(table, `${VALID_TO} is null`), snapshot].map(
    (flow) => `select ${columns} from ${from(flow)}`,
  );
  const differing = derived(snapshot, `(${before} except ${now}) union all (${now} except ${before})`);
  const keys = await materialise(engine, columnsOnly(differing, key));
  const removed = await materialise(engine, rowsWhere(table, isIn(keys, key)));
  const closed = `select ${columns}, ${VALID_FROM}, coalesce(${VALID_TO}, ${date}) as ${VALID_TO} from ${from(removed)}`;
  const opened = `select ${columns}, ${date}, null from ${from(snapshot)} where ${isIn(keys, key)}`;
  return { keys, removed, added: await materialise(engine, withValidity(snapshot, `${closed} union all ${opened}`)) };
}

async function touchedFiles(
  { engine, product }: Build,
  files: DataFile[],
  { removed, added }: Replacement,
): Promise<DataFile[]> {
  const { partitionBy } = assertPresent(product.strategy);
  if (!partitionBy) return removed.rows || added.rows ? files : [];
  const dates = [removed, added].map((flow) => `select cast(${identifier(partitionBy)} as varchar) from ${from(flow)}`);
  const touched = new Set((await engine.select<[string]>(dates.join(" union "))).flat());
  return files.filter(({ partition = "" }) => touched.has(partition));
}

/** Undefined if the current table is damaged. It is then computed from the deliveries. */
export async function nextTable(
  build: Build,
  releases: Releases,
  base: Manifest,
  delivery: StoredFlow,
): Promise<ComputedTable | undefined> {
  const { signal } = build.context;
  const strategy = assertPresent(build.product.strategy);
  const files = sharedFiles(base).filter(({ rows }) => rows);
  const deletedFiles = [base.incremental?.deleted ?? []].flat();
  const areIntact = async (some: DataFile[], bySize = false): Promise<boolean> => {
    const { status, message } = await checkFiles(releases, base.release, some, { signal, bySize });
    if (message)
      build.checker.warn(`The release ${base.release} is ${status}: ${message}. Its table is computed again.`);
    return !message;
  };
  if (!(await areIntact(files, true)) || !(await areIntact(deletedFiles))) return undefined;
  const table = await releaseFlow(releases, base, files);
  const names = deleteColumns(strategy);
  const deleted = names && columnsOnly(await releaseFlow(releases, base, deletedFiles), names);
  const finding =
    strategy.kind === "merge" ? mergeChanges(build, table, delivery, deleted) : historyChanges(build, table, delivery);
  // A single file is nearly always rewritten, so it is hashed while the engine reads it. Its damage explains any error.
  const [isIntact] = await Promise.all([strategy.partitionBy || areIntact(files), finding.catch(() => undefined)]);
  if (!isIntact) return undefined;
  const change = await finding;
  const touched = await touchedFiles(build, files, change);
  if (!(await areIntact(touched))) return undefined;
  const rest = rowsWhere(await releaseFlow(releases, base, touched), `not ${isIn(change.keys, strategy.key)}`);
  const rows = touched.reduce((sum, file) => sum + file.rows, change.added.rows - change.removed.rows);
  return {
    keptFiles: files.filter((file) => !touched.includes(file)),
    changed: { ...unionAll([rest, change.added]), rows },
    deleted: change.deleted,
  };
}
