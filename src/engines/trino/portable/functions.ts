// Finds the portability rule for a function call. DuckDB's parser rewrites some syntax into function calls, so the SQL
// text is checked as well as the syntax tree.
import { foldName } from "../../../base/words.js";
import { type Tree, trees } from "../../../sql/tree.js";
import { AGGREGATES, checkWindowCall, windowSignature } from "./aggregates.js";
import { arithmetic, INTERVAL_REMEDY } from "./arithmetic.js";
import { checkCall } from "./calls.js";
import { ALTERNATIVES, SCALARS } from "./scalars.js";
import { type Checker, expressionsOf, type Refusal, type Scope, valuesOf } from "./scope.js";
import type { Value } from "./values.js";

const ARITHMETIC = ["+", "-", "*", "/", "%"];
const EXTRACTED = /^extract\s*\(\s*(year|quarter|month|week|day|doy|hour|minute|second)\s/i;
const SEE_MANUAL = "docs/reference/portable-sql.md lists the functions that give the same results on both engines.";

function callSyntaxRefusal(name: string, tree: Tree, source: string): Refusal {
  const args = trees(tree.arguments).length;
  if (/^interval\b/i.test(source)) return ["DuckDB and Trino treat this interval differently.", INTERVAL_REMEDY];
  if (tree.qualified_name?.path?.length !== 1)
    return ["Trino does not support calling a function after a dot.", `Write ${name}(x).`];
  if (!tree.is_operator && source.startsWith('"'))
    return ["Trino may not find a function whose name is in quotes.", "Remove the quotes."];
  if (name === "count" && !args && !/^count\s*\(\s*\*/i.test(source))
    return ["Trino does not count rows this way.", "Write count(*)."];
  if (name === "position" && !/\bin\b/i.test(source))
    return ["Trino does not support this form of position.", "Write strpos(x, 'a')."];
  if (name === "substring" && /\bfor\b/i.test(source) && !/\bfrom\b.*\bfor\b/is.test(source))
    return ["Trino needs a start position before the length.", "Write substr(x, 1, 3)."];
  if (name === "date_part" && !EXTRACTED.test(source))
    return [
      "DuckDB and Trino give different results for this part of a date.",
      "Write extract(year from x), with year, quarter, month, week, day, doy, hour, minute or second. For the weekday, write extract(dow from x) % 7.",
    ];
  if (tree.order_bys?.orders && AGGREGATES.has(name))
    return [`An order by inside ${name} is not portable.`, "Remove the order by."];
  return undefined;
}

function nameOf(tree: Tree): string {
  const name = foldName(tree.function_name ?? "");
  if (name === "count_star") return "count";
  return tree.is_operator && (name === "~~" || name === "like_escape") ? "like" : name;
}

function refuseFunction(name: string, tree: Tree, checker: Checker): Value {
  return checker.refuse(
    tree,
    `The function ${name} is not known to give the same results on DuckDB and Trino.`,
    ALTERNATIVES.get(name) ?? SEE_MANUAL,
  );
}

export function call(tree: Tree, outer: Scope): Value {
  const { checker } = outer;
  let name = nameOf(tree);
  let args = expressionsOf(tree.arguments);
  if (tree.is_operator && ARITHMETIC.includes(name)) return arithmetic(tree, outer);
  const source = checker.source(tree);
  const problem = callSyntaxRefusal(name, tree, source);
  if (problem) return checker.refuse(tree, ...problem);
  if (tree.class === "WINDOW") {
    const signature = windowSignature(name);
    return signature ? checkWindowCall(signature, name, tree, outer) : refuseFunction(name, tree, checker);
  }
  if (name === "date_part") {
    // The day of the year has the same argument type and result type as the day of the month.
    name = foldName(EXTRACTED.exec(source)?.[1] ?? "").replace("doy", "day");
    args = args.slice(1);
  }
  const signature = SCALARS.get(name) ?? AGGREGATES.get(name);
  if (!signature) return refuseFunction(name, tree, checker);
  // An aggregate's arguments are read from the input rows, where an alias cannot hide a column.
  const scope = AGGREGATES.has(name) && !outer.ordering ? { ...outer, grouped: false, unambiguous: undefined } : outer;
  for (const filter of trees(tree.filter)) checker.condition(filter, scope);
  return checkCall(signature, name, tree, valuesOf(args, scope), checker);
}
