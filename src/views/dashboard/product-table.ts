import type { ProductAnswers } from "../../operations/status.js";
import { statusView } from "../status.js";
import { bold, dim, toned, widthOf } from "../style.js";
import { table } from "../table.js";

const SHORT_HEADERS = ["run", "checks", "delivery", "sla", "files", "inputs"];
const NOTHING_YET = ["unvalidated", "unpublished", "unreleased"];
const LEAST_FOR_ID = 8;

/** Ids that share a beginning still differ at their end. */
function shortened(id: string, most: number): string {
  return id.length > most ? `${id.slice(0, Math.ceil((most - 1) / 2))}…${id.slice(-Math.floor((most - 1) / 2))}` : id;
}

/** A header, then a line for each product: the table of `status` where that fits, else a tighter one. */
export function productTable(products: readonly ProductAnswers[], width: number): string[] {
  const widest = (lines: string[]): number => Math.max(...lines.map(widthOf));
  const full = statusView(products, false).slice(0, products.length + 1);
  if (widest(full) <= width) return full;
  const answers = products.map(({ execution, validation, delivery, sla, integrity, dependencies }) =>
    [execution, validation, delivery, sla, integrity, dependencies].map((answer) =>
      NOTHING_YET.includes(answer) ? dim("-") : toned(answer),
    ),
  );
  const room = Math.max(LEAST_FOR_ID, width - widest(table(SHORT_HEADERS, answers)) - 2);
  return table(
    ["product", ...SHORT_HEADERS],
    products.map(({ id }, index) => [bold(shortened(id, room)), ...(answers[index] ?? [])]),
  );
}
