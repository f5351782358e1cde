// Portability rules for arithmetic on numbers, and for adding intervals to dates and times.
import type { Tree } from "../../../sql/tree.js";
import { isUtc, LOCAL_TIME_REMEDY } from "./mixed-types.js";
import { type Checker, expressionsOf, type Scope, valuesOf } from "./scope.js";
import {
  DATES,
  DOUBLE,
  describe,
  exactType,
  isNonZero,
  isUnknown,
  MAX_DIGITS,
  maxDigits,
  NUMBERS,
  typeOf,
  UNKNOWN,
  type Value,
} from "./values.js";

export const INTERVAL_REMEDY =
  "Add the interval to a date or a timestamp, as in x + interval '1' day or x - n * interval '1' month, with a whole number in quotes and one singular unit.";

const INTERVAL = /^interval\s*'-?\d{1,9}'\s*(year|month|day|hour|minute|second)$/i;
const CALENDAR_UNITS = ["year", "month", "day"];

/** The unit of an interval literal, or of a multiple of one. No other interval is portable. */
function intervalUnit(tree: Tree, scope: Scope): string | undefined {
  const unitOf = (literal: Tree): string | undefined =>
    INTERVAL.exec(scope.checker.source(literal))?.[1]?.toLowerCase();
  if (tree.function_name !== "*") return unitOf(tree);
  const factors = expressionsOf(tree.arguments);
  const [unit] = factors.flatMap((factor) => unitOf(factor) ?? []);
  const multiplier = factors.find((factor) => !unitOf(factor));
  if (!unit || !multiplier) return undefined;
  if (!["integer", "unknown"].includes(scope.checker.value(multiplier, scope).kind))
    scope.checker.refuse(
      multiplier,
      "DuckDB and Trino give different results unless an interval is multiplied by an integer.",
      "Use a smaller unit, and an integer.",
    );
  return unit;
}

function addInterval(tree: Tree, start: Value, unit: string, checker: Checker): Value {
  if (isUnknown(start)) return UNKNOWN;
  const isCalendar = CALENDAR_UNITS.includes(unit);
  if (!DATES.includes(start.kind) || (start.kind === "date" && !isCalendar))
    return checker.refuse(
      tree,
      `DuckDB and Trino add ${unit}s to ${describe(start)} differently.`,
      "Start from a timestamp, as in cast(x as timestamp(6)).",
    );
  if (start.kind === "instant" && isCalendar && !isUtc(checker))
    return checker.refuse(
      tree,
      `In ${checker.zone}, DuckDB and Trino add ${unit}s to an instant differently at daylight saving changes.`,
      `Add hours instead. ${LOCAL_TIME_REMEDY}`,
    );
  // For a date, DuckDB returns a timestamp at midnight and Trino returns a date.
  return { kind: start.kind, typeMayDiffer: true };
}

function division(tree: Tree, operator: string, left: Value, right: Value, checker: Checker): Value {
  const isDouble = left.kind === "double" || right.kind === "double";
  if (operator === "/" && !isDouble)
    return checker.refuse(
      tree,
      `Trino rounds ${describe(left)} divided by ${describe(right)}, and DuckDB does not.`,
      `Divide a double: cast(x as double) / ${isNonZero(right) ? "y" : "nullif(y, 0)"}.`,
    );
  if (!isNonZero(right))
    return checker.refuse(tree, "DuckDB and Trino treat a division by zero differently.", "Divide by nullif(y, 0).");
  if (isDouble) return DOUBLE;
  const [wholeDigits, scale] = [maxDigits([left, right], "wholeDigits"), maxDigits([left, right], "scale")];
  if (wholeDigits + scale <= MAX_DIGITS) return exactType([left, right], wholeDigits, scale);
  return checker.refuse(
    tree,
    "DuckDB computes the remainder of such long numbers as doubles, and Trino does not.",
    "Cast both to a shorter type, such as decimal(18,2).",
  );
}

export function arithmeticResult(tree: Tree, operator: string, values: readonly Value[], checker: Checker): Value {
  const [left = UNKNOWN, right] = values;
  if (isUnknown(...values)) return UNKNOWN;
  const mismatch = values.find(({ kind }) => !NUMBERS.includes(kind));
  if (mismatch) {
    const remedy = DATES.includes(mismatch.kind)
      ? "Write x + interval '1' day, x + n * interval '1' day, or date_diff('day', earlier, later) on dates."
      : "Cast the value to a number, as in cast(x as integer).";
    return checker.refuse(tree, `DuckDB and Trino apply ${operator} to ${describe(mismatch)} differently.`, remedy);
  }
  if (!right) return { ...typeOf(left), notNull: left.notNull, nonZero: isNonZero(left) };
  if (operator === "/" || operator === "%") return division(tree, operator, left, right, checker);
  const facts = {
    notNull: left.notNull && right.notNull,
    minimum: operator === "+" ? (left.minimum ?? -Infinity) + (right.minimum ?? -Infinity) : undefined,
  };
  if (values.some(({ kind }) => kind === "double")) return { ...DOUBLE, ...facts };
  if (operator !== "*")
    return { ...exactType(values, maxDigits(values, "wholeDigits") + 1, maxDigits(values, "scale")), ...facts };
  const wholeDigits = Number(left.wholeDigits) + Number(right.wholeDigits);
  return { ...exactType(values, wholeDigits, Number(left.scale) + Number(right.scale)), ...facts };
}

/** Accepts `extract(dow from x) % 7`. Sunday is 7 on Trino and 0 on DuckDB, so only the remainder is the same. */
function weekday(tree: Tree, scope: Scope): Tree | undefined {
  const [left, right] = expressionsOf(tree.arguments);
  const { source } = scope.checker;
  if (tree.function_name !== "%" || !left || !right || source(right) !== "7") return undefined;
  const isWeekday = left.function_name === "date_part" && /^extract\s*\(\s*dow\s/i.test(source(left));
  return isWeekday ? { ...left, function_name: "day", arguments: (left.arguments as Tree[]).slice(1) } : undefined;
}

export function arithmetic(tree: Tree, scope: Scope): Value {
  const { checker } = scope;
  const operator = tree.function_name ?? "";
  const operands = expressionsOf(tree.arguments);
  const [left, right] = operands;
  if (left && right && (operator === "+" || operator === "-")) {
    const after = intervalUnit(right, scope);
    const unit = after ?? (operator === "+" ? intervalUnit(left, scope) : undefined);
    if (unit) return addInterval(tree, checker.value(after ? left : right, scope), unit, checker);
  }
  // The weekday is checked like day(x), which has the same argument type and result type.
  const day = weekday(tree, scope);
  if (day) return checker.value(day, scope);
  return arithmeticResult(tree, operator, valuesOf(operands, scope), checker);
}
