// A last row of totals whose cells all fit their types would pass as data, and double every sum.

import { literal } from "../../base/quote.js";
import { convert } from "../../compile/convert.js";
import { TEXT } from "../../compile/engine-types.js";
import { TOTALS_LABEL } from "../../compile/hints.js";
import { Layers } from "../../compile/layers.js";
import type { TextStyle } from "../../compile/text-style.js";
import type { Engine } from "../../engine/engine.js";
import type { Scan } from "./scan.js";

/** How many of the row's numbers are compared with their columns. */
const MOST_COLUMNS = 30;

export function isTotalsLabel(cell: string): boolean {
  return TOTALS_LABEL.test(cell.trim());
}

/** A spreadsheet adds doubles, and shows the sum rounded to the decimals that it writes. */
function isSum(total: number, sum: number | null): boolean {
  if (sum === null) return false;
  const decimals = String(total).split(".")[1]?.length;
  return Math.abs(total - sum) <= Math.abs(total) * 1e-11 + (decimals ? 0.5 / 10 ** decimals : 0);
}

/** Whether the last row has a totals label, and a number that is the sum of those above it. */
export async function endsInTotals(engine: Engine, { table, last }: Scan, style: TextStyle): Promise<boolean> {
  const label = last?.cells.findIndex(isTotalsLabel) ?? -1;
  if (!last || label === -1) return false;
  const layers = new Layers();
  const numberOf = (text: string): string => convert(text, TEXT, { kind: "number" }, style, layers.chain()).value;
  // Above a grand total there may be subtotals, and a firm's name may start like one. So both sums are tried.
  const isLabelled = `regexp_matches(trim(c${label}), ${literal(TOTALS_LABEL.source)}, 'i')`;
  const measures = [...last.cells.entries()]
    .filter(([index, cell]) => index !== label && /^[\s\d.,'’_eE+-]+$/.test(cell) && /\d/.test(cell))
    .slice(-MOST_COLUMNS)
    .flatMap(([index, cell]) => {
      const value = numberOf(`c${index}`);
      const total = `any_value(${numberOf(literal(cell))})`;
      const all = `case when count(${value}) > 1 then fsum(${value}) - ${total} end`;
      return `[${total}, ${all}, fsum(${value}) filter (not ${isLabelled})]`;
    });
  if (!measures.length) return false;
  const [columns = []] = await engine.select<[number | null, number | null, number | null][]>(
    `select ${measures.join(", ")} from ${layers.over(table)}`,
  );
  // A column of zeros proves nothing, unless there is no other.
  const telling = columns.some(([total]) => total) ? columns.filter(([total]) => total) : columns;
  return telling.some(([total, ...sums]) => total !== null && sums.some((sum) => isSum(total, sum)));
}
