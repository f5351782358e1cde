import { identifier } from "../base/quote.js";
import { byName, foldName } from "../base/words.js";
import type { ColumnType } from "../types/column-type.js";
import { engineType } from "../types/engine-types.js";
import { allBut } from "./clauses.js";
import { ALL_ROWS, type Flow, type FlowColumn, failedConditionsOf, from, ORIGIN } from "./flow.js";

export interface Conformed<T extends Flow> {
  flow: T;
  missing: string[];
  extra: string[];
}

/**
 * Puts the wanted columns first, in the wanted order and spelling. A missing column is filled with nulls that every
 * check skips, so that the other columns can still be checked.
 */
export function conform<T extends Flow>(
  flow: T,
  wanted: readonly { name: string; type: ColumnType; masked: boolean }[],
): Conformed<T> {
  const [actualByName, wantedByName] = [byName(flow.columns), byName(wanted)];
  const extra = flow.columns.filter(({ name }) => !wantedByName.has(foldName(name)));
  const selected: string[] = [];
  const columns = wanted.map(({ name, type, masked }): FlowColumn => {
    const column = actualByName.get(foldName(name));
    selected.push(
      `${column ? identifier(column.name) : `cast(null as ${flow.dialect.type(engineType(type))})`} as ${identifier(name)}`,
    );
    return column
      ? { ...column, name, masked: masked || column.masked }
      : { name, masked, failedValueConditions: [ALL_ROWS] };
  });
  const sql = `select ${[...selected, ...extra.map(({ name }) => identifier(name)), ...flow.hidden].join(", ")} from ${from(flow)}`;
  const distinct = flow.distinct.map((names) => names.map((name) => wantedByName.get(foldName(name))?.name ?? name));
  return {
    flow: { ...flow, sql, columns: [...columns, ...extra], distinct },
    missing: wanted.flatMap(({ name }) => (actualByName.has(foldName(name)) ? [] : name)),
    extra: extra.map(({ name }) => name),
  };
}

/** Makes all later checks skip the values that failed their type check. */
export function markRejectedAsFailed<T extends Flow>(flow: T): T {
  const marked = (column: FlowColumn): FlowColumn =>
    column.rejected
      ? { ...column, failedValueConditions: [...column.failedValueConditions, `${column.rejected.text} is not null`] }
      : column;
  return { ...flow, columns: flow.columns.map(marked) };
}

/** Drops the row order and the hidden columns that carry it. Use this when a later step sets a new order. */
export function withoutOrder<T extends Flow>(flow: T): T {
  const failedWhen = failedConditionsOf(flow.columns);
  const unused = flow.order.map(({ column }) => column).filter((name) => name !== ORIGIN && !failedWhen.includes(name));
  const sql = unused.length ? `select ${allBut(flow, unused)} from (${flow.sql})` : flow.sql;
  return { ...flow, sql, hidden: flow.hidden.filter((name) => !unused.includes(name)), order: [] };
}

/** Selects only these columns. The rows do not need to be stored again. */
export function selectColumns<T extends Flow>(flow: T, columns: FlowColumn[]): T {
  const selected = [...columns.map(({ name }) => identifier(name)), ...flow.hidden];
  return { ...flow, sql: `select ${selected.join(", ")} from (${flow.sql})`, columns };
}
