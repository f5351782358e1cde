// Rules for values of different types in one comparison or one result. DuckDB converts types implicitly in many more
// cases than Trino.
import { DateTime } from "luxon";
import type { Tree } from "../../../sql/tree.js";
import type { Checker } from "./scope.js";
import {
  DATES,
  DOUBLE,
  describe,
  exactType,
  isUnknown,
  MAX_DIGITS,
  maxDigits,
  NUMBERS,
  UNKNOWN,
  type Value,
} from "./values.js";

export const LOCAL_TIME_REMEDY = "Work in local time: cast(x as date), or cast(x as timestamp(6)).";

export function isUtc({ zone }: Checker): boolean {
  return /^(Etc\/)?(UTC|GMT)$/i.test(zone);
}

/** If daylight saving repeats or skips a local time, the engines convert it to different instants. */
function isUnambiguousLocalTime({ text }: Value, checker: Checker): boolean {
  if (isUtc(checker)) return true;
  if (!text) return false;
  const local = DateTime.fromSQL(text, { zone: checker.zone });
  return (
    local.toFormat("yyyy-MM-dd HH:mm").startsWith(text.slice(0, 16)) &&
    (text.length > 10 || local.hour === 0) &&
    local.getPossibleOffsets().length === 1
  );
}

/** The widest type of the values. Refuses them unless both engines can compare them all. */
export function comparableType(tree: Tree, all: readonly Value[], checker: Checker): Value {
  const values = all.filter(({ kind }) => kind !== "null");
  const [first] = values;
  if (!first) return { kind: "null" };
  if (isUnknown(...values)) return UNKNOWN;
  const family = [NUMBERS, DATES].find((kinds) => kinds.includes(first.kind)) ?? [first.kind];
  const mismatch = values.find(({ kind }) => !family.includes(kind));
  if (mismatch) {
    const isDated = [first, mismatch].some(({ kind }) => [...DATES, "time"].includes(kind));
    const remedy = isDated
      ? "Write a literal with its type, as in date '2026-01-31', timestamp '2026-01-31 12:00:00' or time '12:00:00'."
      : "Give both the same type: write numbers without quotes, or use cast.";
    return checker.refuse(tree, `Trino cannot mix ${describe(first)} with ${describe(mismatch)}.`, remedy);
  }
  const kind = family.findLast((wide) => values.some((value) => value.kind === wide)) ?? first.kind;
  if (kind === "instant" && values.some((value) => value.kind !== kind && !isUnambiguousLocalTime(value, checker)))
    return checker.refuse(
      tree,
      `In ${checker.zone}, DuckDB and Trino may convert a local time to different instants.`,
      LOCAL_TIME_REMEDY,
    );
  return { kind };
}

/** The common type of several results, as in `case`, `coalesce` or `union`. */
export function commonType(tree: Tree, all: readonly Value[], checker: Checker): Value {
  const { kind } = comparableType(tree, all, checker);
  const values = all.filter((value) => value.kind !== "null");
  const minimum = Math.min(...values.map((value) => value.minimum ?? -Infinity));
  if (kind === "double") return { ...DOUBLE, minimum };
  if (!NUMBERS.includes(kind)) return { kind, typeMayDiffer: values.some(({ typeMayDiffer }) => typeMayDiffer) };
  const [wholeDigits, scale] = [maxDigits(values, "wholeDigits"), maxDigits(values, "scale")];
  if (wholeDigits + scale <= MAX_DIGITS) return { ...exactType(values, wholeDigits, scale), minimum };
  return checker.refuse(
    tree,
    `Together these numbers may need over ${MAX_DIGITS} digits, and DuckDB would drop some decimal places that Trino keeps.`,
    `Cast each to the same type, as in cast(x as decimal(${MAX_DIGITS},${scale})).`,
  );
}
