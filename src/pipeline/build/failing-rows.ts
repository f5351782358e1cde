// Stores the rows that failed checks, each with its reasons, its file and its spreadsheet row.

import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { type Flow, namesOf, ORIGIN } from "../../compile/flow.js";
import type { Mode } from "../../engines/engine.js";
import { backendOf, engineOf } from "../../engines/engines.js";
import { fieldsOf } from "../../engines/materialise.js";
import type { Origins } from "../../engines/origins.js";
import { checkColumn, FILE_COLUMN, ROW_COLUMN, rejectedColumn } from "../../store/failing-rows.js";
import type { RowFile } from "../../store/records/evidence.js";
import { columnTypeFor, engineType } from "../../types/engine-types.js";
import type { RunContext } from "../shared/context.js";
import type { HeaderCells } from "./header-cells.js";

export interface Failures {
  /** The flow whose columns `query` has. */
  flow: Flow;
  /** Selects only the failing rows. */
  query: string;
  /** Each check's name, and the condition under which a row failed it. */
  checks: [name: string, failed: string][];
  mode: Mode;
}

export async function writeFailingRows(
  context: RunContext,
  origins: Origins,
  product: string,
  { flow, query, checks, mode }: Failures,
  headerCells: HeaderCells,
): Promise<RowFile> {
  const engine = engineOf(context, flow);
  const types = new Map((await fieldsOf(engine, flow)).map(({ name, type }) => [name, type]));
  let place = { file: "cast(null as varchar)", row: "cast(null as bigint)", from: `(${query}) as data` };
  if (flow.hidden.includes(ORIGIN)) place = await origins.locate(engine, query, flow.sql);
  const names = headerCells.shown(namesOf(flow));
  const columns = flow.columns.map(({ name, masked }, index) => ({
    name: assertPresent(names[index]),
    masked: masked || headerCells.has(name),
  }));
  const values = flow.columns.flatMap(({ name, rejected }, index) => {
    const [value, type] = [`data.${identifier(name)}`, types.get(name) ?? ""];
    // Parquet would store a 128-bit integer as a double, and cannot store some types at all.
    const kept = engineType(columnTypeFor(type)) === type ? value : flow.dialect.textOf(value, type);
    return [
      `${kept} as ${identifier(assertPresent(names[index]))}`,
      ...(rejected ? [`${rejected.text} as ${rejectedColumn(index)}`] : []),
    ];
  });
  const flags = checks.map(([, failed], index) => `${failed} as ${checkColumn(index)}`);
  const selected = [`${place.file} as ${FILE_COLUMN}`, `${place.row} as ${ROW_COLUMN}`, ...flags, ...values];
  const select = `select ${selected.join(", ")} from ${place.from}`;
  const to = (context.rowStore ?? context.store).failingRows;
  const owner = { runId: context.runId, product, isClassified: columns.some(({ masked }) => masked) };
  return {
    ...(await backendOf(context, flow).writeFailingRows(to, owner, select, mode)),
    checks: checks.map(([name]) => name),
    columns,
  };
}
