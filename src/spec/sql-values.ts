// Writes a variable's value as a SQL constant of its type, which means the same in DuckDB, Trino and PostgreSQL.
import { literal, type Parameter } from "../base/quote.js";
import type { SingleValue } from "./variables.js";

/** The middle of what a later step would take for a placeholder. The text is split there, so that it stays text. */
const INSIDE_PLACEHOLDER = /(?<=\$\{)(?=\s*[A-Za-z_])|(?<=[{$])(?=business_date)|(?<=\{)(?=release)/;

const TABLE_CLAUSES = ["from", "join", "table", "pivot", "unpivot", "describe", "summarize"];
const CLAUSES = [...TABLE_CLAUSES, "by", "select", "values", "limit"];

function constantOf({ type, text }: SingleValue): string {
  if (type === "date") return `cast(${literal(text)} as date)`;
  // Without brackets, SQL could read a string as an alias, and `-$n` could start a comment.
  if (type === "string") return `(${text.split(INSIDE_PLACEHOLDER).map(literal).join(" || ")})`;
  return text.startsWith("-") ? `(${text})` : text;
}

/** The keyword of the clause, if a term of its list starts where the code ends. */
function clauseOfTerm(code: string): string {
  let depth = 0;
  let isFirst = true;
  for (const token of code.match(/\w+|\S/g)?.reverse() ?? []) {
    if (isFirst && token === "(") continue;
    if (depth === 0 && CLAUSES.includes(token.toLowerCase())) return token.toLowerCase();
    if (isFirst && token !== ",") break;
    isFirst = false;
    depth += token === ")" ? 1 : token === "(" ? -1 : 0;
    if (depth < 0) break;
  }
  return "";
}

export function sqlOfValue(value: SingleValue | SingleValue[], { before, after }: Parameter): string {
  if (!Array.isArray(value)) {
    const [constant, clause] = [constantOf(value), clauseOfTerm(before)];
    // In these clauses, SQL would read a whole number as the position of a column, and text as a table or a file.
    if (/^\d+$/.test(constant) && clause === "by") return `(${constant} + 0)`;
    return value.type === "string" && TABLE_CLAUSES.includes(clause) ? `cast(${constant} as varchar)` : constant;
  }
  const items = value.map(constantOf).join(", ");
  if (/\bin\s*\(\s*$/i.test(before) && /^\s*\)/.test(after)) return items;
  return /\bin\s*$/i.test(before) ? `(${items})` : `(array[${items}])`;
}
