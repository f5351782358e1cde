// Portability rules for aggregates and window functions.
import type { Tree } from "../../../sql/tree.js";
import { type Call, checkCall, mapByNames, type Signature, type Signatures } from "./calls.js";
import { expressionsOf, type Scope, valuesOf } from "./scope.js";
import { BOOLEAN, COUNT, DOUBLE, INTEGER, integerOf, MAX_DIGITS, NUMBERS, typeOf, type Value } from "./values.js";

function sum({ first }: Call): Value {
  if (first.kind === "double") return DOUBLE;
  return { ...typeOf(first), wholeDigits: MAX_DIGITS - Number(first.scale) };
}

function average({ first, refuseWhen }: Call): Value {
  return first.kind === "decimal"
    ? refuseWhen("of decimals, which Trino rounds", "Write avg(cast(x as double)).")
    : DOUBLE;
}

export const AGGREGATES: Signatures = mapByNames<Signature>({
  count: { takes: ["any"], required: 0, returns: { ...COUNT, notNull: true } },
  sum: { takes: [NUMBERS], returns: sum },
  avg: { takes: [NUMBERS], returns: average },
  "min max": { takes: ["any"], returns: ({ first }) => typeOf(first) },
  "bool_and bool_or": { takes: [["boolean"]], returns: BOOLEAN },
  "stddev stddev_samp stddev_pop variance var_samp var_pop": { takes: [NUMBERS], returns: { ...DOUBLE, minimum: 0 } },
});

function lagOrLead({ first, values: [, offset, fallback], refuseWhen }: Call): Value {
  if (offset && !(Number(integerOf(offset)) >= 0))
    return refuseWhen("with this offset", "Write the offset as a number, 0 or more.");
  // DuckDB casts the default to the value's type. Trino casts both to the wider type.
  const fits =
    !fallback ||
    (fallback.kind === first.kind && first.kind !== "decimal") ||
    (fallback.kind === "integer" && NUMBERS.includes(first.kind));
  return fits
    ? { ...typeOf(first), typeMayDiffer: first.typeMayDiffer || first.kind === "decimal" || fallback?.typeMayDiffer }
    : refuseWhen("with a default of another type", "Remove the default, and use coalesce.");
}

/** Refuses the call unless its last argument is a positive integer literal. */
function withPositiveCount(returns: (call: Call) => Value): (call: Call) => Value {
  return (call) =>
    Number(integerOf(call.values.at(-1))) > 0
      ? returns(call)
      : call.refuseWhen("with this count", "Write the count as a number, 1 or more.");
}

const RANK: Value = { ...INTEGER, minimum: 1, notNull: true };

/** Trino does not allow a window frame for these functions. */
const FRAMELESS_FUNCTIONS: Signatures = mapByNames<Signature>({
  "row_number rank dense_rank": { takes: [], returns: RANK },
  "percent_rank cume_dist": { takes: [], returns: DOUBLE },
  ntile: { takes: [["integer"]], returns: withPositiveCount(() => RANK) },
  "lag lead": { takes: ["any", ["integer"], "any"], required: 1, returns: lagOrLead },
});

const VALUE_FUNCTIONS: Signatures = mapByNames<Signature>({
  "first_value last_value": { takes: ["any"], returns: ({ first }) => typeOf(first) },
  nth_value: { takes: ["any", ["integer"]], returns: withPositiveCount(({ first }) => typeOf(first)) },
});

export function windowSignature(name: string): Signature | undefined {
  return AGGREGATES.get(name) ?? FRAMELESS_FUNCTIONS.get(name) ?? VALUE_FUNCTIONS.get(name);
}

function windowRefusal(name: string, tree: Tree, scope: Scope): [what: string, remedy: string] | undefined {
  const frame = `${tree.start} ${tree.end}`;
  const offsets = valuesOf([tree.start_expr, tree.end_expr], scope).map(integerOf);
  if (tree.filter_expr) return ["with filter", "Put the condition inside, as in sum(case when c then x end) over ()."];
  if (tree.distinct) return ["with distinct", "Aggregate in a separate query, and join its result."];
  if (tree.has_ignore_nulls || tree.arg_orders || (tree.exclude_clause ?? "NO_OTHER") !== "NO_OTHER")
    return ["with ignore nulls, exclude or an order by among its arguments", "Remove that clause."];
  if (!tree.orders && (!AGGREGATES.has(name) || /ROWS/.test(frame)))
    return ["without order by, because rows have no fixed order", "Add an order by to the window."];
  const hasFrame =
    frame !== "UNBOUNDED_PRECEDING CURRENT_ROW_RANGE" || /\bunbounded\s+preceding\b/i.test(scope.checker.source(tree));
  if (FRAMELESS_FUNCTIONS.has(name) && hasFrame) return ["with a frame", "Remove the frame."];
  if (/GROUPS|EXPR_\w+_RANGE/.test(frame) || !offsets.every((offset) => Number(offset) >= 0))
    return ["with this frame", "Use a rows frame, as in rows between 2 preceding and current row."];
  return undefined;
}

export function checkWindowCall(signature: Signature, name: string, tree: Tree, scope: Scope): Value {
  const { checker } = scope;
  valuesOf([tree.partitions, expressionsOf(tree.orders)], scope);
  const values = valuesOf(expressionsOf(tree.arguments), scope);
  const [what, remedy] = windowRefusal(name, tree, scope) ?? [];
  return remedy
    ? checker.refuse(tree, `On Trino, the window function ${name} behaves differently ${what}.`, remedy)
    : checkCall(signature, name, tree, values, checker);
}
