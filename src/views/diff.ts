import { count, number } from "../base/words.js";
import type { Diff } from "../operations/diff.js";
import { bold, dim, green, red, yellow } from "./style.js";
import { aligned, cellOf, indented, table } from "./table.js";

function sampleLines({ samples, key }: Diff): string[] {
  return aligned(
    samples.map(({ change, before, after }) => {
      const row = after ?? before ?? {};
      const others = Object.keys(row).filter((name) => !key.includes(name));
      const changedColumns = others.filter((name) => before && name in before && before[name] !== row[name]);
      const cell = (values: typeof before, name: string): string => cellOf(values?.[name] ?? null, 30);
      const details =
        change === "changed"
          ? changedColumns.map((name) => `${dim(name)} ${cell(before, name)} → ${cell(after, name)}`)
          : others.map((name) => `${dim(name)} ${cell(row, name)}`);
      const mark = { added: green("+"), removed: red("-"), changed: yellow("~") }[change];
      return [
        mark,
        key.map((name) => cell(row, name)).join(", "),
        `${details.slice(0, 6).join("  ")}${details.length > 6 ? dim("  …") : ""}`,
      ];
    }),
  );
}

export function diffView(diff: Diff): string[] {
  const { from, to, added, removed, changed, unchanged, schema, columns, totals } = diff;
  const side = ({ product, release, business_date, rows }: Diff["from"]): string =>
    `${bold(`${product}@${release}`)} ${dim(`(${business_date}, ${count(rows, "row")})`)}`;
  const section = (title: string, lines: string[]): string[] =>
    lines.length ? ["", title, ...indented(lines, 2)] : [];
  const sums = totals.map(({ column, before, after, difference }) => [
    column,
    before ?? "",
    after ?? "",
    difference?.replace(/^(?=\d)(?![0.]*$)/, "+") ?? "",
  ]);
  return [
    `${side(from)} → ${side(to)}`,
    `${green(`${number(added)} added`)}, ${red(`${number(removed)} removed`)}, ${yellow(`${number(changed)} changed`)}, ${number(unchanged)} unchanged`,
    ...section(
      "Columns",
      aligned([
        ...schema.map(({ column, change, before, after }) => [
          column,
          `${change}: ${[before, after].filter(Boolean).join(" → ")}`,
        ]),
        ...columns.map(({ column, changed: rows }) => [column, `changed in ${count(rows, "row")}`]),
      ]),
    ),
    ...section("Totals", sums.length ? table(["column", "before", "after", "difference"], sums, [1, 2, 3]) : []),
    ...section(diff.key.length ? `First rows, by ${diff.key.join(", ")}` : "First rows", sampleLines(diff)),
  ];
}
