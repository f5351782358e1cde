// `footer` leaves out every row below its match, so data that a later file has there would be lost without a check.
import { isBlankCell } from "../../../ingest/layout/rows.js";
import type { Inference } from "../infer.js";

export interface FooterRule {
  name: string;
  assert: string;
}

export const FOOTER_RULE_NOTE =
  "Stops a file that has data below its footer. Raise the number if the footer gets more rows with several cells.";

export function footerRule({ settings, footer = [], columns }: Inference): FooterRule | undefined {
  if (!settings.footer || columns.length < 2) return undefined;
  // The second column and those that always have a value show a row of data. Notes of one cell may come and go.
  const required = columns.slice(2).find(({ nullable }) => !nullable) ?? columns.at(-1);
  const second = columns.slice(1, 2);
  const indexes = [
    ...new Set([...second, ...(second[0]?.nullable && required ? [required] : [])].map(({ index }) => index)),
  ];
  const rows = footer.filter(({ cells }) => indexes.some((index) => !isBlankCell(cells[index] ?? ""))).length;
  const hasCell = indexes.map((index) => `c${index + 1} is not null`).join(" or ");
  return { name: "no_data_in_footer", assert: `(select count(*) from footer where ${hasCell}) <= ${rows}` };
}
