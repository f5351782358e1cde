// Proves that a key is distinct, in the quickest way that its values allow.
import { literal } from "../../base/quote.js";
import { quoted } from "../../compile/flow.js";
import type { Engine } from "../engine.js";

/** Below this, one plain count is quicker than choosing a better way. */
const SMALL_TABLE = 20_000;

/** Exports are often sorted by their key. If not, the scan stops at the first row that is out of order. */
async function isIncreasing(engine: Engine, query: string, value: string): Promise<boolean> {
  const pairs = `select ${value} as own, lag(${value}) over () as previous from (${query})`;
  const isOutOfOrder = "own <= previous or previous is null or own is null";
  // The first row has none before it.
  return (await engine.select(`select 1 from (${pairs}) where ${isOutOfOrder} limit 2`)).length === 1;
}

/** SQL that counts integers in a dense range. A bitmap is over ten times as quick as a hash table. */
async function bitmapCount(engine: Engine, query: string, value: string, rows: number): Promise<string | undefined> {
  const [[least, most] = []] = await engine.select<(string | null)[]>(
    `select min(${value}), max(${value}) from (${query})`,
  );
  if (!least || !most || BigInt(most) - BigInt(least) >= Math.min(rows * 64, 999_999_999)) return undefined;
  return `bit_count(bitstring_agg(${value}, cast(${literal(least)} as bigint), cast(${literal(most)} as bigint)))`;
}

export async function isDistinct(
  engine: Engine,
  query: string,
  columns: readonly string[],
  rows: number,
  firstType?: string,
): Promise<boolean> {
  const key = quoted(columns);
  const isLargeAndInteger =
    rows > SMALL_TABLE &&
    columns.length === 1 &&
    (firstType ?? (await engine.describe(`select ${key} from (${query})`))[0]?.type) === "BIGINT";
  if (isLargeAndInteger && (await isIncreasing(engine, query, key))) return true;
  const byBitmap = isLargeAndInteger ? await bitmapCount(engine, query, key, rows) : undefined;
  // Equal values have equal hashes, so distinct hashes prove distinct values.
  const [[count] = []] = await engine.select(`select ${byBitmap ?? `count(distinct hash(${key}))`} from (${query})`);
  return Number(count) === rows;
}
