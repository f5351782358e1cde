// Portability rules for literals and casts.
import type { Tree } from "../../../sql/tree.js";
import { isUtc, LOCAL_TIME_REMEDY } from "./mixed-types.js";
import type { Checker, Refusal, Scope } from "./scope.js";
import {
  BOOLEAN,
  DATES,
  DOUBLE,
  describe,
  INTEGER,
  isNonZero,
  isUnknown,
  type Kind,
  MAX_DIGITS,
  NUMBERS,
  STRING,
  typeFromName,
  type Value,
} from "./values.js";

/** A double always holds this many decimal digits exactly. */
const DOUBLE_DIGITS = 15;

export function constant(tree: Tree, checker: Checker): Value {
  const { kind, text = "" } = tree.literal as { kind: string; text?: string };
  if (kind === "NULL_LITERAL") return { kind: "null" };
  const known = { text, notNull: true };
  if (kind === "STRING") return { ...STRING, ...known };
  if (kind === "BOOLEAN") return { ...BOOLEAN, ...known };
  const number = { ...known, minimum: Number(text), nonZero: Number(text) !== 0 };
  const [whole = "", fraction] = text.replace("-", "").split(".");
  if (/^[-\d.]+e/i.test(text) && Number.isFinite(number.minimum)) return { ...DOUBLE, ...number };
  if (/^\d+$/.test(whole) && fraction === undefined && BigInt(whole) < 2n ** 63n) return { ...INTEGER, ...number };
  if (/^\d*$/.test(fraction ?? "none") && whole.length + Number(fraction?.length) <= MAX_DIGITS)
    return { kind: "decimal", wholeDigits: whole.length, scale: fraction?.length, typeMayDiffer: true, ...number };
  return checker.refuse(
    tree,
    "DuckDB and Trino read this literal differently.",
    "Write a very large number with a point or an exponent, as in 1e30.",
  );
}

const TYPE_NAMES: [typeText: RegExp, engineType: string][] = [
  [/^(smallint|int|integer|bigint)$/, "BIGINT"],
  [/^double( precision)?$/, "DOUBLE"],
  [/^(varchar|boolean|date|time|timestamp)$/, "$1"],
  [/^timestamp\(6\)$/, "TIMESTAMP"],
  [/^decimal\((\d+)\)$/, "DECIMAL($1,0)"],
  [/^decimal\(\d+,\d+\)$/, "$&"],
];

const TIME_OF_DAY = String.raw`([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?`;
const DAY = String.raw`(?!0000)\d{4}-\d\d-\d\d`;
const LITERAL_FORMS: Partial<Record<Kind, RegExp>> = {
  date: new RegExp(`^${DAY}$`),
  time: new RegExp(`^${TIME_OF_DAY}$`),
  timestamp: new RegExp(`^${DAY}( ${TIME_OF_DAY})?$`),
};

function castFromTextRefusal(from: Value, to: Value, keepsFraction: boolean): Refusal {
  const form = LITERAL_FORMS[to.kind];
  if (from.text === undefined || !form)
    return [
      `DuckDB and Trino convert text to ${describe(to)} differently.`,
      "Give the column its type under the input's columns. Write a number without quotes.",
    ];
  if (form.test(from.text) && (keepsFraction || !from.text.includes("."))) return undefined;
  return [
    `DuckDB and Trino do not read this as the same ${to.kind}.`,
    "Write it as in date '2026-01-31', timestamp '2026-01-31 12:00:00' or time '12:00:00', with no offset.",
  ];
}

function roundingRefusal({ scale = Infinity }: Value, to: Value): Refusal {
  const digits = Number(to.wholeDigits) + Number(to.scale);
  if (scale <= Number(to.scale) && (to.kind === "integer" || digits <= DOUBLE_DIGITS)) return undefined;
  return [
    `DuckDB and Trino round a double to ${describe(to)} differently.`,
    `Round it first, as in cast(round(x) as bigint) or cast(round(x, 2) as decimal(${DOUBLE_DIGITS},2)), with ${DOUBLE_DIGITS} digits at most.`,
  ];
}

function castRefusal(from: Value, to: Value, keepsFraction: boolean): Refusal {
  if (from.kind === "null" || isUnknown(from)) return undefined;
  if (to.kind === "string") {
    // DuckDB writes 0.5 as .5 if the decimal type has no digits before the point.
    const isPlain =
      ["string", "integer", "boolean", "date"].includes(from.kind) || (from.kind === "decimal" && from.wholeDigits);
    if (isPlain && !from.typeMayDiffer) return undefined;
    return [
      `DuckDB and Trino convert this ${from.kind} to text differently.`,
      "Cast it to a date, an integer or a decimal first, as in cast(cast(x as decimal(12,2)) as varchar).",
    ];
  }
  if (from.kind === "string") return castFromTextRefusal(from, to, keepsFraction);
  if (NUMBERS.includes(from.kind) && NUMBERS.includes(to.kind))
    return from.kind === "double" && to.kind !== "double" ? roundingRefusal(from, to) : undefined;
  if ([from, to].every(({ kind }) => kind === "integer" || kind === "boolean")) return undefined;
  if (!DATES.includes(from.kind) || !DATES.includes(to.kind))
    return [
      `DuckDB and Trino cast ${describe(from)} to ${describe(to)} differently.`,
      "Compute the value with case or extract.",
    ];
  if (to.kind === "date" || from.kind === "date" || keepsFraction) return undefined;
  return ["On Trino, a plain timestamp is rounded to milliseconds.", "Write cast(x as timestamp(6))."];
}

export function cast(tree: Tree, scope: Scope): Value {
  const { checker } = scope;
  const from = checker.value(tree.child as Tree, scope);
  const typeTree = tree.type_expr as Tree;
  const typeText = checker
    .source(typeTree)
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/ ?([(,)]) ?/g, "$1");
  if (!typeText) return checker.refuse(tree, "Trino does not support this form of cast.", "Write cast(x as date).");
  const named = TYPE_NAMES.find(([pattern]) => pattern.test(typeText));
  const isLiteral = typeTree.query_location === tree.query_location;
  if (!named || (isLiteral && !/^(date|time|timestamp)$/.test(typeText))) {
    const remedy = /zone|tz/.test(typeText)
      ? `Compare with a local time, as in timestamp '2026-01-31 12:00:00'. ${isUtc(checker) ? "" : LOCAL_TIME_REMEDY}`.trim()
      : "Cast to bigint, integer, decimal(p,s), double, varchar, boolean, date or timestamp(6).";
    return checker.refuse(typeTree, `The type ${typeText} is not portable to Trino.`, remedy);
  }
  const to = typeFromName(typeText.replace(...named).toUpperCase());
  const problem = castRefusal(from, to, isLiteral || typeText.endsWith("(6)"));
  if (problem) return checker.refuse(tree, ...problem);
  // The result stays unknown, because facts such as `nonZero` depend on the unknown operand.
  if (isUnknown(from)) return from;
  const notNull = from.notNull && !tree.try_cast;
  if (to.kind === "double") return { ...to, notNull, minimum: from.minimum, nonZero: isNonZero(from) };
  return { ...to, notNull, text: from.kind === "string" ? from.text : undefined };
}
