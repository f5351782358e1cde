// The SQL that makes an incremental product's table from its deliveries. It depends on nothing else.
import { assertPresent } from "../base/errors.js";
import { identifier, literal } from "../base/quote.js";
import { RESERVED_PREFIX } from "../spec/names.js";
import { type Strategy, VALID_FROM, VALID_TO } from "../spec/strategy.js";
import { type Flow, flowOf, from, namesOf, quoted } from "./flow.js";

/** The column that holds the business date of each row's delivery. */
export const DELIVERED = `${RESERVED_PREFIX}delivered`;

export function dateLiteral(date: string): string {
  return `date ${literal(date)}`;
}

/** A flow with the columns of `like`, and nothing hidden. */
export function derived(like: Pick<Flow, "columns" | "dialect">, sql: string): Flow {
  return flowOf(sql, like.columns, [], like.dialect);
}

export function rowsWhere(flow: Flow, condition: string): Flow {
  return derived(flow, `select ${quoted(namesOf(flow))} from ${from(flow)} where ${condition}`);
}

export function unionAll(flows: readonly Flow[]): Flow {
  const first = assertPresent(flows[0]);
  return derived(first, flows.map((flow) => `select ${quoted(namesOf(first))} from ${from(flow)}`).join(" union all "));
}

export function withDeliveryDate(flow: Flow, date: string): Flow {
  const sql = `select ${quoted(namesOf(flow))}, ${dateLiteral(date)} as ${DELIVERED} from ${from(flow)}`;
  return flowOf(sql, [...flow.columns, { name: DELIVERED }], [], flow.dialect);
}

export function withoutDeliveryDate(rows: Flow): Flow {
  const columns = rows.columns.filter(({ name }) => name !== DELIVERED);
  return flowOf(`select ${quoted(columns.map(({ name }) => name))} from ${from(rows)}`, columns, [], rows.dialect);
}

/** True for a row of `data` if `other` has a row with the same values in these columns. */
export function isIn(other: Flow, columns: readonly string[], condition = "true"): string {
  const equal = columns.map((name) => `other.${identifier(name)} = data.${identifier(name)}`);
  return `exists (select 1 from (${other.sql}) as other where ${[...equal, condition].join(" and ")})`;
}

export function isDelete({ deleteWhen }: Strategy): string {
  return deleteWhen ? `coalesce((${deleteWhen}\n), false)` : "false";
}

/** For each key, the change that wins, which may be a delete. */
export function winningChanges({ key, orderBy }: Strategy, rows: Flow): Flow {
  const order = [...(orderBy ? [identifier(orderBy)] : []), DELIVERED].map((column) => `${column} desc`).join(", ");
  const rank = `${RESERVED_PREFIX}rank`;
  const ranked = `select *, row_number() over (partition by ${quoted(key)} order by ${order}) as ${rank} from ${from(rows)}`;
  return withoutDeliveryDate(rowsWhere(derived(rows, ranked), `${rank} = 1`));
}

export function withValidity(flow: Flow, sql: string): Flow {
  return flowOf(sql, [...flow.columns, { name: VALID_FROM }, { name: VALID_TO }], [], flow.dialect);
}

/** A version is a row that consecutive deliveries all have. Within it, the date's number minus the row's is constant. */
function versions(rows: Flow, dates: readonly string[]): Flow {
  const plain = withoutDeliveryDate(rows);
  const columns = quoted(namesOf(plain));
  const [number, next, run] = ["number", "next", "run"].map((name) => RESERVED_PREFIX + name);
  const calendar = dates.map((date, index) => {
    const following = dates[index + 1];
    return `(${dateLiteral(date)}, ${index}, ${following ? dateLiteral(following) : "cast(null as date)"})`;
  });
  const runs = `select *, ${number} - row_number() over (partition by ${columns} order by ${number}) as ${run}
    from ${from(rows)} join (values ${calendar.join(", ")}) as calendar(${DELIVERED}, ${number}, ${next}) using (${DELIVERED})`;
  const end = `case when count(${next}) = count(*) then max(${next}) end`;
  return withValidity(
    plain,
    `select ${columns}, min(${DELIVERED}) as ${VALID_FROM}, ${end} as ${VALID_TO} from (${runs}) group by ${columns}, ${run}`,
  );
}

function latestPartitions(partitionBy: string, rows: Flow): Flow {
  const column = identifier(partitionBy);
  const latest = `select (${column}, max(${DELIVERED})) from ${from(rows)} group by ${column}`;
  // Rows without a partition stay, so that the contract's check finds them. This form of `in` keeps the rows' order.
  return withoutDeliveryDate(rowsWhere(rows, `${column} is null or (${column}, ${DELIVERED}) in (${latest})`));
}

/** The table that `rows` give. They are the deliveries of `dates`, which are in order and include empty ones. */
export function tableOfDeliveries(strategy: Strategy, rows: Flow, dates: readonly string[]): Flow {
  switch (strategy.kind) {
    case "append":
      return withoutDeliveryDate(rows);
    case "merge":
      return rowsWhere(winningChanges(strategy, rows), `not ${isDelete(strategy)}`);
    case "history":
      return versions(rows, dates);
    case "partitions":
      return latestPartitions(assertPresent(strategy.partitionBy), rows);
  }
}

/** The same from the deliveries' files alone, for a table that is not computed. `deliveries` are in date order. */
export function tableFiles<File extends { partition?: string; rows: number }>(
  { kind }: Strategy,
  deliveries: readonly { files: readonly File[] }[],
): File[] {
  const files = deliveries.flatMap((delivery) => delivery.files.filter(({ rows }) => rows));
  const standing = kind === "partitions" ? [...new Map(files.map((file) => [file.partition, file])).values()] : files;
  return standing.sort((a, b) => (a.partition ?? "").localeCompare(b.partition ?? ""));
}
