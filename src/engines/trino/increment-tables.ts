// An incremental release is two tables: the product's, and one with the rows of all its standing deliveries.
import { assertPresent } from "../../base/errors.js";
import { type Flow, flowOf, from, namesOf, quoted } from "../../compile/flow.js";
import { DELIVERED, dateLiteral, withDeliveryDate } from "../../compile/incremental.js";
import type { Integrity } from "../../store/integrity.js";
import type { Manifest, ReleaseColumn, StoredDelivery } from "../../store/records/manifest.js";
import { type DeliverySet, inDateOrder } from "../../store/standing-deliveries.js";
import type { Increment, IncrementLayout } from "../backend.js";
import type { TrinoEngine } from "./engine.js";
import { checksumOf, checkTable, tableFlow, writeRelease } from "./tables.js";

function withDateColumn(columns: readonly ReleaseColumn[]): ReleaseColumn[] {
  return [...columns, { name: DELIVERED, type: "date", masked: false }];
}

export function deliveriesFlow(cluster: TrinoEngine, { manifest, deliveries }: DeliverySet): Flow {
  const { incremental, table, columns, delivered_date } = manifest;
  const rows = incremental?.table
    ? tableFlow(cluster, incremental.table, withDateColumn(columns))
    : withDeliveryDate(tableFlow(cluster, assertPresent(table), columns), delivered_date);
  const dates = deliveries.map(({ date }) => dateLiteral(date));
  const isWanted = dates.length ? `${DELIVERED} in (${dates.join(", ")})` : "false";
  return flowOf(`select ${quoted(namesOf(rows))} from ${from(rows)} where ${isWanted}`, rows.columns, [], rows.dialect);
}

export function layOutIncrementTables(
  cluster: TrinoEngine,
  product: string,
  { rebuilt, kept, computed, key }: Increment,
  others: readonly string[],
  own: Omit<StoredDelivery, "files">,
): IncrementLayout {
  const { changed: table } = assertPresent(computed);
  const deliveries = inDateOrder([...kept, own]).map(({ date, release, fingerprint, rows, left_out }) => ({
    date,
    release,
    fingerprint,
    left_out,
    rows,
    files: [],
  }));
  const rows = deliveries.reduce((sum, delivery) => sum + delivery.rows, 0);
  const write: IncrementLayout["write"] = async ({ id }) => {
    const { all } = await rebuilt();
    const stem = `${product}_${id}`;
    const deliveriesTable = await writeRelease(
      cluster,
      { ...all, rows },
      [],
      `${stem}_all`,
      await checksumOf(cluster, all),
    );
    if (deliveriesTable.rows !== rows)
      throw new Error(`${rows} rows were delivered, but ${deliveriesTable.rows} were written`);
    const written = await writeRelease(cluster, table, others, stem, await checksumOf(cluster, table));
    return { files: [], table: written, deliveries, deliveriesTable };
  };
  return { rows: table.rows, sorted: !key.length, write };
}

/** Checks all the tables of a release. */
export async function checkTables(cluster: TrinoEngine, manifest: Manifest, thorough: boolean): Promise<Integrity> {
  const { table, incremental, columns } = manifest;
  const integrity = await checkTable(cluster, assertPresent(table), columns, thorough);
  return incremental?.table && integrity.status === "verified"
    ? checkTable(cluster, incremental.table, withDateColumn(columns), thorough)
    : integrity;
}
