import type { ProductAnswers } from "../operations/status.js";
import { bold, cyan, dim, statusText } from "./style.js";
import { table } from "./table.js";

export const STATUS_FIELDS = ["execution", "validation", "delivery", "sla", "integrity", "dependencies"] as const;

export function statusView(products: readonly ProductAnswers[], quiet: boolean): string[] {
  const notes = products.flatMap(({ id, notes: own }) =>
    own.flatMap(({ problem, command }) => [`${bold(id)}: ${problem}`, ...(command ? [`  ${cyan(command)}`] : [])]),
  );
  if (quiet) return notes;
  const rows = products.map((product) => [
    bold(product.id),
    ...STATUS_FIELDS.map((field) => statusText(product[field])),
    product.lifecycle === "draft" ? dim("draft") : product.lifecycle,
    product.business_date ?? "",
  ]);
  return [
    ...table(["product", ...STATUS_FIELDS, "lifecycle", "current"], rows),
    ...(notes.length ? ["", ...notes] : []),
  ];
}
