import { mayBePersonal } from "./personal-data.js";
import { type Choice, type ColumnId, STRING, type Values } from "./values.js";

/** Adds a note with one value that keeps a column of mostly numbers or dates from getting that type. */
export async function almostTypedColumns(values: Values, untyped: readonly ColumnId[]): Promise<[number, Choice][]> {
  if (!untyped.length) return [];
  const isPlain = `regexp_full_match(text, '[-+]?\\d([\\d.,/:''’ -]*\\d)?')`;
  const found = await values.engine.select<[number, string]>(
    `select col, left(min(text) filter (not is_plain), 300)
    from (select *, ${isPlain} as is_plain from ${values.all} where col in (${untyped.map(({ index }) => index).join(", ")}))
    group by col having count_if(is_plain) * 2 > count(*) and not bool_and(is_plain)`,
  );
  return found.map(([index, outlier]) => {
    const shown = mayBePersonal(outlier) ? "at least one" : JSON.stringify(outlier.slice(0, 30));
    const note = `Left as a string: most of its values look like numbers or dates, but ${shown} does not.`;
    return [index, { type: STRING, note }];
  });
}
