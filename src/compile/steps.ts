// Each recipe step is a function from one flow to the next. Lookups also have checks, and are in lookup.ts.

import { assertPresent } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { byName, findNamed, foldName } from "../base/words.js";
import type { Sql } from "../spec/definitions.js";
import { allBut, asBound } from "./clauses.js";
import {
  ALL_ROWS,
  anyOf,
  columnOf,
  columnsReadBy,
  type Flow,
  type FlowColumn,
  failedConditionsOf,
  failedConditionsOfSql,
  freshName,
  freshNames,
  from,
  markFailedWhen,
  namesOf,
  ORIGIN,
  orderedBy,
  orderTerms,
  parenthesised,
  quoted,
  type Tables,
  withTables,
} from "./flow.js";
import { type BoundLookup, type BoundStep, sqlOfBound } from "./plan.js";

type StepOf<Kind> = Extract<BoundStep, { kind: Kind }>;

/** The properties of a flow whose rows a step has newly created. */
const NEW_ROWS = { hidden: [], order: [], sorted: false, arranged: false, distinct: [] };

function computed(name: string, sql: Sql, flow: Flow, tables: Tables): FlowColumn {
  return {
    name,
    failedValueConditions: failedConditionsOfSql(sql, flow, tables),
    masked: columnsReadBy(sql, flow, tables).some(({ masked }) => masked),
  };
}

function keepsScanOrder(fragments: readonly Sql[]): boolean {
  return !fragments.some(({ facts }) => facts?.readsOtherRows || facts?.tables.length);
}

function project(flow: Flow, step: StepOf<"project">, tables: Tables): Flow {
  const fragments = sqlOfBound(step);
  const known = byName(flow.columns);
  const selected = step.columns.map(
    (column) =>
      `${"sql" in column ? asBound(flow, parenthesised(column.sql), column.type) : identifier(column.from)} as ${identifier(column.name)}`,
  );
  const newNames = new Map(
    step.columns.flatMap((column) => ("from" in column ? [[column.from, column.name] as const] : [])),
  );
  return {
    ...flow,
    sql: `${withTables(fragments, flow, tables)}select ${[...selected, ...flow.hidden].join(", ")} from ${from(flow)}`,
    columns: step.columns.map((column) =>
      "sql" in column
        ? computed(column.name, column.sql, flow, tables)
        : { ...assertPresent(known.get(foldName(column.from))), name: column.name },
    ),
    distinct: flow.distinct
      .filter((names) => names.every((name) => newNames.has(name)))
      .map((names) => names.map((name) => assertPresent(newNames.get(name)))),
    sorted: flow.sorted && keepsScanOrder(fragments),
  };
}

/** If the condition depends on a failed value, the row is kept and later checks skip all its values. */
function filter(flow: Flow, { sql }: StepOf<"filter">, tables: Tables): Flow {
  const keep = freshName(flow);
  const failedWhen = failedConditionsOfSql(sql, flow, tables);
  const withCondition = `${withTables([sql], flow, tables)}select *, ${parenthesised(sql)} as ${keep} from ${from(flow)}`;
  return {
    ...markFailedWhen(flow, failedWhen),
    sql: `select ${allBut(flow, [keep])} from (${withCondition}) where ${anyOf([keep, ...failedWhen])}`,
    sorted: flow.sorted && keepsScanOrder([sql]),
    hasUnreliableRows: flow.hasUnreliableRows || failedWhen.length > 0,
  };
}

function summarise(flow: Flow, step: StepOf<"summarise">, tables: Tables): Flow {
  const by = step.by.map((name) => columnOf(flow, name));
  const areGroupsUnreliable = flow.hasUnreliableRows || failedConditionsOf(by).length > 0;
  const results: FlowColumn[] = [];
  for (const { name, sql } of step.columns) {
    // An entry may use the earlier entries.
    results.push(computed(name, sql, { ...flow, columns: [...results, ...flow.columns] }, tables));
  }
  // A group's value counts as failed if it uses a failed value from any of its rows.
  const failedWhen = failedConditionsOf([...by, ...results]);
  const hidden = freshNames(flow, failedWhen.length);
  const groupFailedWhen = (column: FlowColumn): string[] =>
    column.failedValueConditions.map((condition) => assertPresent(hidden[failedWhen.indexOf(condition)]));
  const selected = [
    ...step.by.map(identifier),
    ...step.columns.map(({ name, sql, type }) => `${asBound(flow, parenthesised(sql), type)} as ${identifier(name)}`),
    ...failedWhen.map((condition, index) => `bool_or(${condition}) as ${hidden[index]}`),
  ];
  const grouping = by.length ? ` group by ${step.by.map((_, index) => index + 1).join(", ")}` : "";
  const groups: Flow = {
    ...flow,
    ...NEW_ROWS,
    sql: `${withTables(sqlOfBound(step), flow, tables)}select ${selected.join(", ")} from ${from(flow)}${grouping}`,
    columns: [
      ...by.map((column) => ({
        name: column.name,
        type: column.type,
        masked: column.masked,
        failedValueConditions: groupFailedWhen(column),
      })),
      ...results.map((column) => ({
        ...column,
        failedValueConditions: areGroupsUnreliable ? [ALL_ROWS] : groupFailedWhen(column),
      })),
    ],
    hidden,
    distinct: [step.by],
    hasUnreliableRows: areGroupsUnreliable,
  };
  return orderedBy(groups, by, []);
}

/** A single expression that sorts the rows in the flow's order. */
function position(flow: Flow): string {
  const [first, second] = flow.order;
  if (!first) return "0";
  return first.column === ORIGIN && !second ? ORIGIN : `row_number() over (order by ${orderTerms(flow)})`;
}

function originOf(flow: Flow): string {
  return flow.hidden.includes(ORIGIN) ? ORIGIN : "cast(null as bigint)";
}

/** Keeps the first of each set of equal rows. */
function distinct(flow: Flow): Flow {
  const [first = "", hasFailed = ""] = freshNames(flow, 2);
  const names = quoted(namesOf(flow));
  const failedWhen = failedConditionsOf(flow.columns);
  const rows = `select ${names}, ${originOf(flow)} as ${ORIGIN}, ${position(flow)} as ${first}, ${anyOf(failedWhen)} as ${hasFailed} from ${from(flow)}`;
  return {
    ...flow,
    sql: `select ${names}, min(${ORIGIN}) as ${ORIGIN}, min(${first}) as ${first}, bool_or(${hasFailed}) as ${hasFailed} from (${rows}) group by ${names}`,
    columns: flow.columns.map(({ name, masked }) => ({
      name,
      masked,
      failedValueConditions: failedWhen.length ? [hasFailed] : [],
    })),
    hidden: [ORIGIN, first, hasFailed],
    order: [{ column: first }],
    sorted: false,
    distinct: [...flow.distinct, namesOf(flow)],
    hasUnreliableRows: flow.hasUnreliableRows || failedWhen.length > 0,
  };
}

/** The rows of each part in turn. A column that a part lacks is null in its rows. */
export function stacked(parts: readonly Flow[], columns: StepOf<"union">["columns"]): Flow {
  const flow = assertPresent(parts[0]);
  const [part = "", positionInPart = "", hasFailed = ""] = freshNames(flow, 3);
  const selects = parts.map((table, index) => {
    const values = columns.map(({ name, type }) => {
      const column = findNamed(table.columns, name);
      // Without the cast, DuckDB may drop decimal places to make the values fit a common type.
      return `cast(${column ? identifier(column.name) : "null"} as ${type && flow.dialect.type(type)}) as ${identifier(name)}`;
    });
    const hiddenColumns = [
      `${originOf(table)} as ${ORIGIN}`,
      `${index} as ${part}`,
      `${position(table)} as ${positionInPart}`,
      `${anyOf(failedConditionsOf(table.columns))} as ${hasFailed}`,
    ];
    return `select ${[...values, ...hiddenColumns].join(", ")} from ${from(table)}`;
  });
  const failedWhen = parts.some((table) => failedConditionsOf(table.columns).length) ? [hasFailed] : [];
  return {
    ...flow,
    ...NEW_ROWS,
    sql: selects.join(" union all "),
    columns: columns.map(({ name }) => ({
      name,
      failedValueConditions: failedWhen,
      masked: parts.some((table) => findNamed(table.columns, name)?.masked),
    })),
    hidden: [ORIGIN, part, positionInPart, hasFailed],
    order: [{ column: part }, { column: positionInPart }],
  };
}

function query(flow: Flow, { sql, columns }: StepOf<"sql">, tables: Tables): Flow {
  const result = computed("", sql, flow, tables);
  const values = columns.map(({ name, type }) => `${asBound(flow, identifier(name), type)} as ${identifier(name)}`);
  const isMasked = ({ table, column }: { table: string; column: string }): boolean =>
    columnOf(table === "data" ? flow : assertPresent(tables.get(table)), column).masked;
  return {
    ...flow,
    ...NEW_ROWS,
    sql: `${withTables([sql], flow, tables)}select ${values.join(", ")} from ${parenthesised(sql)} as data(${quoted(columns.map(({ name }) => name))})`,
    columns: columns.map((column) => ({
      name: column.name,
      failedValueConditions: result.failedValueConditions,
      masked: column.from?.some(isMasked) ?? result.masked,
    })),
    sorted: true,
    hasUnreliableRows: flow.hasUnreliableRows || result.failedValueConditions.length > 0,
  };
}

export function applyStep(before: Flow, step: Exclude<BoundStep, BoundLookup>, tables: Tables): Flow {
  const flow = { ...before, pendingSteps: before.pendingSteps + 1 };
  switch (step.kind) {
    case "project":
      return project(flow, step, tables);
    case "filter":
      return filter(flow, step, tables);
    case "summarise":
      return summarise(flow, step, tables);
    case "distinct":
      return distinct(flow);
    case "arrange":
      return { ...orderedBy(flow, step.terms, flow.order), arranged: true };
    case "union":
      return stacked([flow, ...step.tables.map((name) => assertPresent(tables.get(foldName(name))))], step.columns);
    case "sql":
      return query(flow, step, tables);
  }
}
