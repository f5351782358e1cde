import { count, list } from "../base/words.js";
import type { Impact } from "../operations/impact.js";
import { bold, cyan, dim, green, red, yellow } from "./style.js";
import { aligned, indented } from "./table.js";

const COLOURS = { breaking: red, review: yellow, safe: green };

export function impactView({ against, changes, downstream, new_products }: Impact, quiet: boolean): string[] {
  const baseline = against ?? "the current releases";
  const shown = changes.filter(({ severity }) => !quiet || severity !== "safe");
  const notCompared =
    new_products.length && !quiet ? [dim(`Not in ${baseline}, so not compared: ${list(new_products)}.`)] : [];
  if (!shown.length) return quiet ? [] : [`Nothing has changed compared with ${baseline}.`, ...notCompared];
  const lines = aligned(
    shown.map(({ severity, product, field, message }) => [
      COLOURS[severity](severity),
      bold(product),
      `${field} ${message}`,
    ]),
  );
  const affected = aligned(downstream.map(({ product, columns }) => [bold(product), list(columns)]));
  const breaking = changes.filter(({ severity }) => severity === "breaking");
  const unannounced = [
    ...new Set(breaking.flatMap(({ product, announced, field }) => (announced || field === "product" ? [] : product))),
  ];
  return [
    ...lines,
    ...(affected.length ? ["", "Downstream", ...indented(affected, 2)] : []),
    "",
    `${count(changes.length, "change")} compared with ${baseline}, ${breaking.length || "none"} breaking.`,
    ...(unannounced.length
      ? [cyan(`If this is intended, increase the contract's major version for ${list(unannounced)}.`)]
      : []),
    ...notCompared,
  ];
}
