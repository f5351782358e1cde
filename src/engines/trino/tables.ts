// Writes, reads and verifies the tables that hold releases.
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { foldName } from "../../base/words.js";
import { type Flow, flowOf, from, namesOf, quoted, type StoredFlow } from "../../compile/flow.js";
import { releaseShape } from "../../project/shape.js";
import { RESERVED_PREFIX } from "../../spec/names.js";
import type { Integrity } from "../../store/integrity.js";
import type { ReleaseColumn, ReleaseTable } from "../../store/records/manifest.js";
import { INSTANT } from "../../types/engine-types.js";
import type { Field } from "../engine.js";
import { fieldsOf } from "../materialise.js";
import type { TrinoEngine } from "./engine.js";
import { NotFound } from "./errors.js";
import { tableParts, tableSql } from "./names.js";

/** A checksum of the rows that does not depend on their order. */
export async function checksumOf(cluster: TrinoEngine, flow: Flow): Promise<string> {
  // Trino's row hash does not distinguish null from zero or an empty text.
  const values = namesOf(flow).map(identifier);
  const nulls = values.map(
    (value, index) => `if(${value} is null, bigint '${2n ** BigInt(index % 48) + BigInt(index)}', 0)`,
  );
  const [[rows, sum] = []] = await cluster.select(
    `select count(*), to_hex(checksum(row(${values.join(", ")}, ${sumOf(nulls)}))) from ${from(flow)}`,
  );
  return `${rows}:${sum ?? ""}`;
}

/** Builds a balanced sum, because Trino limits the depth of an expression. */
function sumOf(terms: readonly string[]): string {
  const half = terms.length >> 1;
  return half ? `(${sumOf(terms.slice(0, half))} + ${sumOf(terms.slice(half))})` : assertPresent(terms[0]);
}

export function tableFlow(cluster: TrinoEngine, table: ReleaseTable, columns: readonly ReleaseColumn[]): Flow {
  const { dialect } = cluster;
  const values = (releaseShape(columns).columns as Field[]).map(
    ({ name, type }) =>
      `${type === INSTANT ? dialect.inZone(identifier(name)) : identifier(name)} as ${identifier(name)}`,
  );
  const flow = flowOf(`select ${values.join(", ")} from ${tableSql(table)}`, columns, [], dialect);
  return { ...flow, sorted: false };
}

/** The staging table that holds just these rows and columns, and its working columns. */
async function sameTable(
  cluster: TrinoEngine,
  flow: StoredFlow,
  others: readonly string[],
): Promise<[string, string[]] | undefined> {
  const [[own, table] = [], second] = cluster.stagedIn(flow.sql);
  if (!own || second || flow.pendingSteps || table?.rows !== flow.rows || others.some((sql) => sql.includes(own)))
    return undefined;
  const stored = await cluster.describe(`select * from ${own}`);
  const working = stored.filter(({ name }) => name.startsWith(RESERVED_PREFIX));
  const spelled = (fields: Field[]): string => JSON.stringify(fields.map(({ name, type }) => [foldName(name), type]));
  const isSame = spelled(stored.filter((field) => !working.includes(field))) === spelled(await fieldsOf(cluster, flow));
  return isSame ? [own, working.map(({ name }) => name)] : undefined;
}

/** Renames the staging table that holds the checked rows, unless one of the `others` queries still reads it. */
export async function writeRelease(
  cluster: TrinoEngine,
  flow: StoredFlow,
  others: readonly string[],
  stem: string,
  checksum: string,
): Promise<ReleaseTable> {
  const name = await cluster.newName(stem);
  const [staged, working = []] = (await sameTable(cluster, flow, others)) ?? [];
  for (const column of working) await cluster.select(`alter table ${staged} drop column ${identifier(column)}`);
  if (staged) await cluster.rename(staged, cluster.own(name));
  const rows = staged
    ? flow.rows
    : await cluster.create(cluster.own(name), `select ${quoted(namesOf(flow))} from ${from(flow)}`);
  const snapshot = assertPresent(
    await cluster.snapshotOf([cluster.catalog, cluster.schema, name]),
    "the table's snapshot",
  );
  return { ...cluster.home, name, snapshot, checksum, rows };
}

/** A table at its recorded snapshot is read only if `thorough`. A compacted table is still intact. */
export async function checkTable(
  cluster: TrinoEngine,
  table: ReleaseTable,
  expected: readonly ReleaseColumn[],
  thorough: boolean,
): Promise<Integrity> {
  const modified: Integrity = { status: "modified", message: `its table ${table.name} has changed` };
  try {
    const [snapshot, fields] = await Promise.all([
      cluster.snapshotOf(tableParts(table)),
      cluster.describe(`select * from ${tableSql(table)}`),
    ]);
    const { columns } = releaseShape(expected);
    const hasColumns =
      fields.length === columns.length &&
      columns.every(
        ({ name, type }, index) =>
          foldName(name) === foldName(fields[index]?.name ?? "") && type === fields[index]?.type,
      );
    if (!hasColumns) return modified;
    const isSame =
      (snapshot === table.snapshot && !thorough) ||
      (await checksumOf(cluster, tableFlow(cluster, table, expected))) === table.checksum;
    return isSame ? { status: "verified", message: "" } : modified;
  } catch (error) {
    if (error instanceof NotFound) return { status: "missing", message: `its table ${table.name} is gone` };
    throw error;
  }
}
