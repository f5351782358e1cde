import { type Choice, STRING, type Subject, type Values } from "./values.js";

/** Names a value that keeps a column of mostly numbers or dates from having a type. */
export async function nearMisses(values: Values, untyped: readonly Subject[]): Promise<[number, Choice][]> {
  if (!untyped.length) return [];
  const isPlain = `regexp_full_match(text, '[-+]?\\d([\\d.,/:''’ -]*\\d)?')`;
  const found = await values.engine.select<[number, string]>(
    `select col, left(min(text) filter (not is_plain), 30)
    from (select *, ${isPlain} as is_plain from ${values.all} where col in (${untyped.map(({ index }) => index).join(", ")}))
    group by col having count_if(is_plain) * 2 > count(*) and not bool_and(is_plain)`,
  );
  return found.map(([index, odd]) => {
    const note = `Left as a string: most of its values look like numbers or dates, but ${JSON.stringify(odd)} does not.`;
    return [index, { type: STRING, note }];
  });
}
