// Checks what must hold between a new delivery and the stored ones, reading as little of those as it can.
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { count, list } from "../../base/words.js";
import { builtInCheck } from "../../compile/column-checks.js";
import { type Flow, from, type StoredFlow } from "../../compile/flow.js";
import {
  DELIVERED,
  dateLiteral,
  derived,
  isIn,
  rowsWhere,
  withDeliveryDate,
  withoutDeliveryDate,
} from "../../compile/incremental.js";
import { type KeyHashes, mayShareKeys } from "../../engines/duckdb/key-index.js";
import { materialise } from "../../engines/materialise.js";
import type { Product } from "../../spec/definitions.js";
import { RESERVED_PREFIX } from "../../spec/names.js";
import type { Build } from "./context.js";
import type { KeptDeliveries } from "./kept-deliveries.js";
import { acceptHint } from "./results.js";

/** The checks that two deliveries can fail together, with their columns. A partition comes from only one. */
export function uniqueSets({ contract, strategy }: Product): [check: string, columns: string[]][] {
  const sets: [string, string[]][] = contract.columns.flatMap(({ name, unique }) =>
    unique ? [[`unique:${name}`, [name]] as [string, string[]]] : [],
  );
  if (contract.key.length) sets.unshift(["unique_key", contract.key]);
  return sets.filter(([, columns]) => strategy?.kind !== "partitions" || !columns.includes(strategy.partitionBy ?? ""));
}

/** The dates in the partition column of a delivery. */
export async function partitionsOf({ engine, product }: Build, delivery: Flow): Promise<string[]> {
  const column = identifier(assertPresent(product.strategy?.partitionBy));
  return (
    await engine.select<[string]>(
      `select distinct cast(${column} as varchar) from ${from(delivery)} where ${column} is not null order by 1`,
    )
  ).flat();
}

/** `partitions` are the new delivery's, where they decide what the table has. The rows on both sides fail. */
export async function checkUniqueAcrossDeliveries(
  build: Build,
  delivery: StoredFlow,
  kept: KeptDeliveries,
  partitions: readonly string[],
  hashes?: KeyHashes,
): Promise<void> {
  const { context, engine, product, checker } = build;
  const strategy = assertPresent(product.strategy);
  const inTable = kept.inTableWith(partitions);
  const standing = kept.deliveries.map((one) => ({
    ...one,
    files: one.files.filter((file) => inTable.files.has(file)),
  }));
  const outranked = inTable.outranked.map(dateLiteral);
  const isAdded = outranked.length
    ? `${identifier(strategy.partitionBy ?? "")} not in (${outranked.join(", ")})`
    : "true";
  const added = rowsWhere(delivery, isAdded);
  const set = { ...assertPresent(kept.sets[0]), deliveries: standing };
  for (const [index, [name, columns]] of uniqueSets(product).entries()) {
    const candidates = hashes ? await mayShareKeys(context.engine, kept.releases, set, hashes, index) : standing;
    if (!candidates.length) continue;
    const stored = await kept.rowsWith([], candidates, true);
    // Count first, because that reads only these columns of the stored files.
    const [[found] = []] = await engine.select(`select count(*) from ${from(stored)} where ${isIn(added, columns)}`);
    if (!Number(found)) continue;
    const repeated = await materialise(engine, rowsWhere(stored, isIn(added, columns)));
    const dates = await engine.select<[string]>(
      `select distinct cast(${DELIVERED} as varchar) from ${from(repeated)} order by 1`,
    );
    const remedy =
      "Correct one of the two deliveries. If a later row is meant to replace an earlier one, use incremental: merge.";
    const check = (fails: string, problem: string): ReturnType<typeof builtInCheck>[] => [
      builtInCheck(name, { form: "row", fails }, columns, `${list(columns)} ${problem}`, remedy),
    ];
    await checker.run(
      delivery,
      check(`${isAdded} and ${isIn(repeated, columns)}`, `was also delivered for ${list(dates.flat())}`),
    );
    await checker.run(
      { ...withoutDeliveryDate(repeated), rows: repeated.rows },
      check("true", "of these stored rows is delivered again"),
    );
  }
}

/**
 * Finds the rows that drop out of the table because a later delivery has their partition without them. Only the
 * partitions that this date has or had are looked at, unless `partitions` is undefined.
 */
export async function checkRowsLost(
  build: Build,
  delivery: StoredFlow,
  kept: KeptDeliveries,
  partitions: readonly string[] | undefined,
): Promise<void> {
  const { context, engine, product, checker } = build;
  const { key, partitionBy = "" } = assertPresent(product.strategy);
  const touched = new Set([...(partitions ?? []), ...(kept.replaced?.files ?? []).map(({ partition }) => partition)]);
  const others = kept.deliveries.filter(
    ({ files }) => !partitions || files.some(({ partition }) => touched.has(partition)),
  );
  const result = { name: "rows_lost", status: "passed", failed: 0, total: delivery.rows, message: "" } as const;
  if (!others.length) return checker.record(result);

  const rows = await kept.rowsWith([withDeliveryDate(delivery, context.businessDate)], others, true);
  const [column, date] = [identifier(partitionBy), dateLiteral(context.businessDate)];
  const [next, fewer] = ["next", "fewer"].map((name) => RESERVED_PREFIX + name);
  const isTouched = `cast(${column} as varchar) in (${[...touched].map((one) => `'${one}'`).join(", ")})`;
  // For each partition of each delivery: the next delivery that has it, and how many fewer rows that one has.
  const successions = `select ${column}, ${DELIVERED}, lead(${DELIVERED}) over later as ${next},
      count(*) - lead(count(*)) over later as ${fewer} from ${from(rows)} group by ${column}, ${DELIVERED}
    window later as (partition by ${column} order by ${DELIVERED})
    qualify ${partitions ? `${isTouched} and ${date} between ${DELIVERED} and ${next}` : `${next} is not null`}`;
  const replaced = derived(rows, `select * from ${from(rows)} join (${successions}) using (${column}, ${DELIVERED})`);
  const lostRows = `select * from ${from(replaced)} where not ${isIn(rows, key, `other.${DELIVERED} = data.${next}`)}`;
  const losses = await engine.select<[string, string]>(
    key.length
      ? `select cast(${column} as varchar), count(*) from (${lostRows}) group by all order by all`
      : `select cast(${column} as varchar), sum(${fewer}) from (${successions}) where ${fewer} > 0 group by all order by all`,
  );
  const lost = losses.reduce((sum, [, amount]) => sum + Number(amount), 0);
  if (!lost) return checker.record(result);
  const dates = list(losses.map(([partition]) => partition));
  checker.record({
    ...result,
    status: "failed",
    failed: lost,
    total: Math.max(lost, delivery.rows),
    message: `${count(lost, "row")} of ${dates} would be lost, because a later delivery has that partition without them.`,
    remedy:
      "To keep late rows, set incremental: append or merge. If a delivery is meant to replace its partitions, set " +
      `incremental: restate. To lose them this once, ${acceptHint("rows_lost")}`,
  });
  if (!key.length) return;
  const flow = await materialise(engine, withoutDeliveryDate(derived(rows, lostRows)));
  await checker.saveFailingRows({ flow, query: flow.sql, checks: [["rows_lost", "true"]], mode: {} });
}
