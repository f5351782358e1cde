// DuckDB keeps a collation with a column, although the column's type does not show it. A release cannot store one.
import { identifier } from "../base/quote.js";
import type { Sql } from "../spec/definitions.js";
import { TEXT } from "../types/engine-types.js";
import { type Flow, from } from "./flow.js";

/** Searches the text, not the syntax tree: a type inside a string, as in `from_json`, can have a collation too. */
export function mayCollate({ text }: Sql): boolean {
  return /\bcollate\b/i.test(text);
}

/** Makes checks and downstream products compare text exactly, as readers do. A cast would keep the collation. */
export function withoutCollations(flow: Flow, fields: readonly { name: string; type: string }[]): Flow {
  const values = fields.map(({ name, type }) =>
    type === TEXT ? `decode(encode(${identifier(name)})) as ${identifier(name)}` : identifier(name),
  );
  return {
    ...flow,
    sql: `select ${[...values, ...flow.hidden].join(", ")} from ${from(flow)}`,
    pendingSteps: flow.pendingSteps + 1,
  };
}
