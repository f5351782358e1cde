// What the checker knows about an expression: its type, and the few facts that some rules need.

export type Kind =
  | "integer"
  | "decimal"
  | "double"
  | "string"
  | "boolean"
  | "date"
  | "time"
  | "instant"
  | "timestamp"
  | "null"
  /** A type that Trino does not have. */
  | "unsupported"
  /** The type is not known yet, or the expression was already refused. Every rule accepts it. */
  | "unknown";

export interface ValueType {
  kind: Kind;
  /** For an integer or a decimal: the maximum number of digits before the point. */
  wholeDigits?: number;
  /** Digits after the point. A double has this only once it is rounded. */
  scale?: number;
  /** The engines may give the value different types, so casting it to text may give different results. */
  typeMayDiffer?: boolean;
}

export interface Value extends ValueType {
  /** A literal's text. */
  text?: string;
  /** The value is never below this. */
  minimum?: number;
  nonZero?: boolean;
  notNull?: boolean;
}

export const MAX_DIGITS = 38;
export const UNKNOWN: Value = { kind: "unknown" };
export const BOOLEAN: Value = { kind: "boolean" };
export const STRING: Value = { kind: "string" };
export const DOUBLE: Value = { kind: "double" };
export const INTEGER: Value = { kind: "integer", wholeDigits: 19, scale: 0 };
export const COUNT: Value = { ...INTEGER, minimum: 0 };

export const NUMBERS: readonly Kind[] = ["integer", "decimal", "double"];
export const DATES: readonly Kind[] = ["date", "timestamp", "instant"];

const ENGINE_TYPES: Record<string, ValueType> = {
  TINYINT: INTEGER,
  SMALLINT: INTEGER,
  INTEGER: INTEGER,
  BIGINT: INTEGER,
  HUGEINT: { ...INTEGER, wholeDigits: MAX_DIGITS },
  DOUBLE: DOUBLE,
  VARCHAR: STRING,
  BOOLEAN: BOOLEAN,
  DATE: { kind: "date" },
  TIME: { kind: "time" },
  TIMESTAMP: { kind: "timestamp" },
  "TIMESTAMP WITH TIME ZONE": { kind: "instant" },
  '"NULL"': INTEGER,
};

/** Converts one of DuckDB's type names. */
export function typeFromName(name: string | undefined): ValueType {
  if (!name) return UNKNOWN;
  const [, digits, scale] = /^DECIMAL\((\d+),(\d+)\)$/.exec(name) ?? [];
  if (digits) return { kind: "decimal", wholeDigits: Number(digits) - Number(scale), scale: Number(scale) };
  return ENGINE_TYPES[name] ?? { kind: "unsupported" };
}

/** The type alone, without facts such as `notNull`. An outer join or an empty subquery would make those untrue. */
export function typeOf({ kind, wholeDigits, scale, typeMayDiffer }: Value): ValueType {
  return { kind, wholeDigits, scale, typeMayDiffer };
}

export function isUnknown(...values: Value[]): boolean {
  return values.some(({ kind }) => kind === "unknown");
}

export function isAtLeast(value: Value | undefined, bound: number): boolean {
  return (value?.minimum ?? -Infinity) >= bound;
}

export function isNonZero({ nonZero, minimum = 0 }: Value): boolean {
  return Boolean(nonZero) || minimum > 0;
}

/** The number that an integer literal stands for. */
export function integerOf(value: Value | undefined): number | undefined {
  return value?.kind === "integer" && value.text ? Number(value.text) : undefined;
}

export function maxDigits(values: readonly Value[], digits: "wholeDigits" | "scale"): number {
  return Math.max(...values.map((value) => value[digits] ?? 0));
}

/** The type of an integer or decimal that is computed from the values in `from`. */
export function exactType(from: readonly Value[], wholeDigits: number, scale: number): Value {
  const isInteger = from.every(({ kind }) => kind === "integer");
  if (isInteger) return { ...INTEGER, wholeDigits: Math.max(19, maxDigits(from, "wholeDigits")) };
  return { kind: "decimal", wholeDigits: Math.min(wholeDigits, MAX_DIGITS - scale), scale, typeMayDiffer: true };
}

export function describe({ kind }: Value): string {
  if (kind === "timestamp") return "a local timestamp";
  return kind === "null" ? kind : `${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}`;
}
