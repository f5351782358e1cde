/** A node of DuckDB's syntax tree, as json_serialize_sql gives it. Empty and default fields are left out. */
export interface Tree {
  type?: string;
  class?: string;
  alias?: string;
  query_location?: number;
  query_location_length?: number;
  column_names?: string[];
  function_name?: string;
  table_name?: string;
  identifier?: string;
  cte_name?: string;
  qualified_name?: { path?: string[] };
  cte_map?: { map?: { key: string; value: Tree }[] };
  select_list?: Tree[];
  from_table?: Tree;
  function?: Tree;
  modifiers?: Tree[];
  order_bys?: { orders?: Tree[] };
  [field: string]: unknown;
}

/** The trees in a node's fields, with the name of each one's field. */
export function childrenOf(tree: Tree): [field: string, child: Tree][] {
  return Object.entries(tree).flatMap(([field, value]) =>
    [value]
      .flat(2)
      .flatMap((child): [string, Tree][] => (child && typeof child === "object" ? [[field, child as Tree]] : [])),
  );
}

/** Converts a byte range in the whole statement to a character range in `text`, which begins at byte `start`. */
export function charactersAt(text: string, start: number, offset: number, length: number): [number, number] {
  const bytes = Buffer.from(text);
  const from = Math.min(Math.max(0, offset - start), Math.max(0, bytes.length - 1));
  return [bytes.toString("utf8", 0, from).length, bytes.toString("utf8", from, from + length).length];
}
