// Trino keeps releases and failing rows as Iceberg tables. Local rows are sent to it, and fetched only on request.
import { assertPresent } from "../../base/errors.js";
import { flowOf } from "../../compile/flow.js";
import type { TrinoSourceSpec } from "../../spec/schema/trino.js";
import type { Scratch } from "../../storage/local/scratch.js";
import type { Store } from "../../store/store.js";
import type { Backend, TableInput } from "../backend.js";
import type { LocalEngine } from "../engine.js";
import { deliveriesFlow, layOutIncrementTables } from "./increment-tables.js";
import { loadTable, pinTable } from "./load.js";
import { sourceOf, tableSql, tagOf } from "./names.js";
import { type ClusterSettings, openCluster } from "./open.js";
import { refuseClassifiedFilter, refuseClassifiedRows } from "./query-log.js";
import { checksumOf, tableFlow, writeRelease } from "./tables.js";
import { download, upload } from "./transfer.js";

export interface BackendOptions {
  businessDate?: string;
  signal?: AbortSignal;
  /** The run that is responsible for staging tables. Without one, no table is made. */
  run?: { id: string; store: Store };
}

export function trinoBackend(
  settings: ClusterSettings,
  local: LocalEngine,
  scratch: Scratch,
  { businessDate, signal, run }: BackendOptions,
): Backend {
  const { root = ".", timezone } = settings;
  const begin = async (): Promise<void> => run?.store.stagings.add({ run_id: run.id, ...engine.home });
  const writing = run && { source: sourceOf(run.id), writing: { tag: tagOf(run.id), begin } };
  const engine = openCluster(settings, { businessDate, signal, ...writing });
  const allowsClassified = settings.engine?.allow_classified_in_query_log;
  /** All inputs that name one table get the same snapshot of it. */
  const tables = new Map<string, Promise<TableInput>>();
  const open = async (spec: () => TrinoSourceSpec, name: string): Promise<TableInput> => {
    const table = await pinTable(engine, spec(), name);
    return {
      name,
      snapshot: table.snapshot,
      columns: table.fields.map((field) => field.name),
      load: (input, expected, use) => loadTable(table, input, expected, { engine, timezone, use }),
    };
  };
  return {
    engine,
    adapterContext: { trino: (statement) => engine.select(statement) },
    ping: async () => void (await engine.select("select 1")),
    openTable({ from }, values) {
      if (from.name !== "trino") return undefined;
      const name = from.location(root, values);
      tables.set(name, tables.get(name) ?? open(() => from.resolved(values) as TrinoSourceSpec, name));
      return tables.get(name);
    },
    async importRows(flow, source) {
      if (!allowsClassified) await refuseClassifiedRows(source, flow);
      return upload(local, engine, flow, source);
    },
    exportRows: (flow, order) => download(engine, scratch, flow, order),
    assertMayFilterBy: (column) => (allowsClassified ? undefined : refuseClassifiedFilter(column)),
    checksum: (flow) => checksumOf(engine, flow),
    keepsFiles: false,
    layOutRelease: async ({ product }, { flow, key, others }, checksum) => ({
      rows: flow.rows,
      sorted: !key.length,
      write: async ({ id }) => ({
        files: [],
        table: await writeRelease(engine, flow, others, `${product}_${id}`, assertPresent(checksum)),
      }),
    }),
    layOutIncrement: async ({ product }, { increment, others }, own) =>
      layOutIncrementTables(engine, product, increment, others, own),
    scanRelease: async (_, { table, columns }) => tableFlow(engine, assertPresent(table), columns),
    scanDeliveries: async (_, set) => deliveriesFlow(engine, set),
    writeFailingRows: (to, owner, query) =>
      to.addTable(owner, async (number) => {
        const table = { ...engine.home, name: await engine.newName(`dataraft_rows_${number}`) };
        return { table, rows: await engine.create(engine.own(table.name), query) };
      }),
    async readFailingRows(_, { table }, clauses) {
      const query = `select * from ${tableSql(assertPresent(table))} ${clauses}`;
      return `(${(await download(engine, scratch, flowOf(query, await engine.describe(query), [], engine.dialect))).sql})`;
    },
  };
}
