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

/** The trees in a field that may hold one, a list or nothing. */
export function trees(value: unknown): Tree[] {
  return (Array.isArray(value) ? value : value ? [value] : []) as Tree[];
}

/** The trees in a node's fields, with the name of each one's field. */
export function childrenOf(tree: Tree): [field: string, child: Tree][] {
  // This runs for every node of every tree, and `flatMap` takes several times as long.
  const children: [string, Tree][] = [];
  const add = (field: string, value: unknown): void => {
    if (Array.isArray(value)) for (const item of value) add(field, item);
    else if (value && typeof value === "object") children.push([field, value as Tree]);
  };
  for (const field in tree) add(field, tree[field]);
  return children;
}

/** Converts byte ranges in the whole statement to character ranges in `text`, which begins at byte `start`. */
export function characterRanges(text: string, start: number): (offset: number, length: number) => [number, number] {
  const bytes = Buffer.from(text);
  return (offset, length) => {
    const from = Math.min(Math.max(0, offset - start), Math.max(0, bytes.length - 1));
    if (bytes.length === text.length) return [from, Math.min(length, text.length - from)];
    return [bytes.toString("utf8", 0, from).length, bytes.toString("utf8", from, from + length).length];
  };
}
