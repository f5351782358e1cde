// The columns of the table `footer`, which rules read to check control totals.
import { LIMITS } from "../base/limits.js";
import { footerMentions, sqlOf } from "../graph/dependencies.js";
import type { Product } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { TEXT } from "../types/engine-types.js";
import type { Shape } from "./shape.js";

export const FOOTER_REMEDY =
  "Add footer or skip_footer to the input. A product's own rules read the footer of its source.";

/** `line`, `file_name`, and the cells up to the last that the SQL names, so that no delivery can change the columns. */
export function footerShape(product: Product): Shape {
  const positions = sqlOf(product).flatMap(({ facts }) =>
    (facts?.columns ?? []).map(({ name }) => Number(/^c(\d+)$/i.exec(name)?.[1] ?? 0)),
  );
  const width = Math.max(0, ...positions.filter((position) => position <= LIMITS.columns));
  const cells = Array.from({ length: width }, (_, index) => `c${index + 1}`);
  return { columns: ["line", "file_name", ...cells].map((name) => ({ name, type: TEXT })), open: false };
}

export function checkFooterMentions(product: Product, diagnostics: Diagnostics): void {
  for (const { mention, input } of footerMentions(product)) {
    if (input.kind === "data" && input.hasFooter) continue;
    const owner = input === product.source ? "The source" : `The input ${input.name}`;
    diagnostics.report("unknown-table", mention.at, `${owner} has no footer.`, FOOTER_REMEDY);
  }
}
