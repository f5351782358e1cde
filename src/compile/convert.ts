// Converts values from files and recipes to a column's type. A value is converted only if nothing is lost.

import { literal } from "../base/quote.js";
import { type ColumnType, isNested, isNumeric, type ScalarType } from "../types/column-type.js";
import { DATETIME, engineType, exactScale, INSTANT, TEXT } from "../types/engine-types.js";
import { convertNested } from "./convert-nested.js";
import { type Dialect, DUCKDB } from "./dialect.js";
import type { DefineValue } from "./layers.js";
import { numberReader } from "./read-number.js";
import { dateReader, datetimeReader, isInCalendar, timeReader, timestampReader } from "./read-time.js";
import { alwaysFits, losslessDecimal, maxDigits, SAFE_DIGITS } from "./recast-number.js";
import type { Reader, TextStyle } from "./text-style.js";

/** The error that a quick conversion raises for a value that only a slower one can decide. */
export const NEEDS_EXACT_PATH = "a value needs the exact path";

export interface Conversion {
  /** Null if the original was null or does not fit the type. */
  value: string;
  /** The original as text if it does not fit the type, otherwise null. Absent if every value must fit. */
  rejected?: string;
  /** See `Respelled`. Null for a value that the fast path converted. */
  decimalMark?: string;
}

/** What each step of one column's conversion needs. */
interface Context {
  type: ScalarType;
  style: TextStyle;
  define: DefineValue;
  dialect: Dialect;
}

/** Spaces of any width, tabs, and the zero-width characters that copy and paste leaves around a cell. */
const PADDING = "[\\t\\p{Zs}\\x{200B}\\x{FEFF}]";

const booleanReader: Reader = {
  fast: (text) => [`try_cast(${text} as boolean)`, `${text} in ('true', 'false')`],
  exact: (text) => `case
    when lower(${text}) in ('true', 't', 'yes', 'y', '1') then true
    when lower(${text}) in ('false', 'f', 'no', 'n', '0') then false
  end`,
};

/** The cheap comparison comes first, so that the pattern runs on few cells. */
export function isBlank(text: string): string {
  return `(${text} not between '!' and '~' and regexp_full_match(${text}, '${PADDING}*'))`;
}

function unpadded(text: string): string {
  return `regexp_replace(${text}, '^${PADDING}+|${PADDING}+$', '', 'g')`;
}

/** Normalises to NFC. Text with a NUL is left unchanged, because DuckDB would cut it off there. */
function normalised(text: string, dialect: Dialect): string {
  return `case when ${dialect.contains(text, "chr(0)")} then ${text} else ${dialect.nfc(text)} end`;
}

/** Plain ASCII without padding, which needs neither trimming nor normalising. */
function isCleanAscii(text: string): string {
  return `${text} >= '!' and strlen(${text}) = length(${text}) and not suffix(${text}, ' ') and not suffix(${text}, '\t')`;
}

function trimmed(text: string): string {
  return `case when ${isCleanAscii(text)} then ${text} when ${text} <> '' then nullif(${normalised(unpadded(text), DUCKDB)}, '') end`;
}

function isNullMarker(text: string, { nulls }: TextStyle): string | undefined {
  return nulls?.length
    ? `${text} in (${nulls.map((marker) => literal(marker.normalize("NFC"))).join(", ")})`
    : undefined;
}

/** Trims and normalises a cell, and turns empty cells and null markers into null. Only DuckDB reads cells. */
function asString(text: string, style: TextStyle, define: DefineValue): string {
  let clean = text;
  if (style.cells) clean = define(style.trim === false ? `nullif(${normalised(text, DUCKDB)}, '')` : trimmed(text));
  const isNull = isNullMarker(clean, style);
  return isNull ? define(`case when not ${isNull} then ${clean} end`) : clean;
}

function readerOf(type: Exclude<ScalarType, { kind: "string" }>, style: TextStyle, dialect: Dialect): Reader {
  switch (type.kind) {
    case "boolean":
      return booleanReader;
    case "date":
      return dateReader(style, dialect);
    case "time":
      return timeReader(style, dialect);
    case "datetime":
      return datetimeReader(style, dialect);
    case "timestamp":
      return timestampReader(style, dialect);
    case "integer":
    case "decimal":
    case "number":
      return numberReader(type, style, dialect);
  }
}

/** The trimmed text for the exact path. Null if the fast path has already converted the value. */
function textForExactPath(text: string, isCorrect: string, { cells }: TextStyle): string {
  const rest = cells
    ? `when ${text} = '' or (${isCleanAscii(text)}) then ${text} else ${unpadded(text)}`
    : `else ${text}`;
  return `case when ${isCorrect} then null ${rest} end`;
}

/** Gives `value` if it is known to be correct, and raises an error for any other `source` that is not null. */
function fastPathOrError(source: string, isCorrect: string, value: string, dialect: Dialect): Conversion {
  return {
    value: `case when ${isCorrect} then ${value} when ${source} is not null then ${dialect.fail(NEEDS_EXACT_PATH)} end`,
  };
}

function fromText(text: string, { type, style, define, dialect }: Context): Conversion {
  if (type.kind === "string") return { value: asString(text, style, define) };
  const reader = readerOf(type, style, dialect);
  const fast = style.skipFastPath ? undefined : reader.fast;
  // Casting an empty cell would fail, and a failing cast is slow.
  const nonEmpty = fast && style.cells ? define(`nullif(${text}, '')`) : text;
  const [candidate, isCorrect] = fast?.(nonEmpty, define) ?? ["null", "false"];
  const isMarker = isNullMarker(text, style);
  if (style.fastPathOnly && fast && !isMarker) return fastPathOrError(nonEmpty, isCorrect, candidate, dialect);
  const rest = define(textForExactPath(text, isMarker ? `(${isCorrect}) and not ${isMarker}` : isCorrect, style));
  // An empty cell is null. Empty text from any other source is a value, which does not fit the type.
  const present = [`${rest} ${style.cells ? "<> ''" : "is not null"}`];
  if (isMarker) present.push(`not ${isNullMarker(normalised(rest, dialect), style)}`);
  const hasValue = present.join(" and ");
  const respelled = reader.respell?.(rest, define);
  const exact = reader.exact(respelled?.text ?? rest, define);
  const value = define(`case when ${rest} is null then ${candidate} when ${hasValue} then ${exact} end`);
  return {
    value,
    rejected: `case when ${value} is null and ${hasValue} then ${rest} end`,
    decimalMark: respelled?.decimalMark && `case when ${hasValue} then ${respelled.decimalMark} end`,
  };
}

/** The result of the fast path's cast, for the types where a failing cast is slow. */
export function fastCandidate(
  text: string,
  to: { from: string; type: ColumnType; style: TextStyle },
  define: DefineValue,
): string | undefined {
  const { from, type, style } = to;
  if (from !== TEXT || style.alreadyTyped) return undefined;
  if (type.kind === "date") return dateReader(style, DUCKDB).fast?.(text, define)[0];
  return isNumeric(type) ? numberReader(type, style, DUCKDB).fast?.(text, define)[0] : undefined;
}

/** The condition that a value of the right engine type is also valid in DataRaft, for example that it is finite. */
function validRange(value: string, type: ColumnType, dialect: Dialect): string | undefined {
  if (type.kind === "number") return dialect.isFinite(value);
  if (type.kind === "date" || type.kind === "datetime") return isInCalendar(value);
  if (type.kind === "time") return dialect.isBeforeMidnight?.(value);
  if (type.kind !== "timestamp") return undefined;
  const startOf = (year: string): string => dialect.fromUtcTime(`timestamp '${year}-01-01 00:00:00'`);
  return `${value} >= ${startOf("0001")} and ${value} < ${startOf("10000")}`;
}

/** Converts with a cast and not through text. Undefined if no cast is safe for these types. */
function convertByCast(source: string, from: string, context: Context): Conversion | undefined {
  const { type, style, define, dialect } = context;
  const to = engineType(type);
  const rejectIfNull = (expression: string): Conversion => {
    const value = define(expression);
    if (style.fastPathOnly) return fastPathOrError(source, `${value} is not null`, value, dialect);
    return { value, rejected: `case when ${value} is null then ${dialect.textOf(source, from)} end` };
  };
  if (from === to) {
    const isValid = validRange(source, type, dialect);
    return isValid ? rejectIfNull(`case when ${isValid} then ${source} end`) : { value: source };
  }
  const [fromScale, toScale, storedType] = [exactScale(from), exactScale(to), dialect.type(from)];
  // DuckDB's cast of a BIGNUM fails with an internal error.
  if (fromScale === undefined || from === "BIGNUM") return undefined;
  // A direct cast of a decimal does not always give the nearest double.
  if (type.kind === "number" && maxDigits(storedType) <= SAFE_DIGITS)
    return { value: `cast(${fromScale ? dialect.textOf(source, from) : source} as ${to})` };
  if (toScale === undefined) return undefined;
  if (alwaysFits(storedType, to)) return { value: `cast(${source} as ${to})` };
  if (fromScale <= toScale) return rejectIfNull(`try_cast(${source} as ${to})`);
  // The cast rounds, so a value fits only if casting it back gives the original.
  const rounded = define(`try_cast(${source} as ${to})`);
  return rejectIfNull(`case when try_cast(${rounded} as ${storedType}) = ${source} then ${rounded} end`);
}

/** Converts a value that is not text by printing it exactly and parsing the result. */
function convertThroughText(source: string, from: string, { type, style, define, dialect }: Context): Conversion {
  const { zone, ambiguous } = style;
  const exact = exactScale(from) !== undefined;
  const read = (text: string, isRare = false): Conversion =>
    fromText(define(text), { type, style: { zone, ambiguous, exact, skipFastPath: isRare }, define, dialect });
  // An instant is a valid date only if it is midnight in local time.
  if (from === INSTANT && type.kind === "date")
    return read(dialect.textOf(dialect.toLocalTime(source, zone), "TIMESTAMP"));
  const text = dialect.textOf(source, from);
  // As a string it has a space, as it does after a cast in SQL.
  if (from === DATETIME && type.kind === "string") return read(`replace(${text}, 'T', ' ')`);
  if (from !== "DOUBLE" || exactScale(engineType(type)) === undefined) return read(text);
  const proven = define(losslessDecimal(source, type));
  if (style.fastPathOnly) return fastPathOrError(source, `${proven} is not null`, proven, dialect);
  const { value, rejected } = read(`case when ${proven} is null then ${text} end`, true);
  return { value: `coalesce(${proven}, ${value})`, rejected };
}

/** Converts the column `source`, whose engine type is `from`, to `type`. */
export function convert(
  source: string,
  from: string,
  type: ColumnType,
  style: TextStyle,
  define: DefineValue,
  dialect: Dialect = DUCKDB,
): Conversion {
  if (style.alreadyTyped === "except words") {
    // The engine would read some words, such as `inf` and `epoch`.
    const value = define(`case when ${source} < 'A' then try_cast(${source} as ${engineType(type)}) end`);
    return { value, rejected: `case when ${value} is null then trim(${source}) end` };
  }
  if (style.alreadyTyped) return { value: source };
  if (isNested(type)) {
    // The settings for spellings describe cells. Inside a nested value, only JSON's spellings and ISO 8601 are read.
    const { zone, ambiguous } = style;
    const whole = from === TEXT ? asString(source, style, define) : source;
    return convertNested(whole, from, type, define, (part, partFrom, partType, inner) =>
      convert(part, partFrom, partType, { zone, ambiguous }, inner),
    );
  }
  const context = { type, style, define, dialect };
  const conversion =
    from === TEXT
      ? fromText(source, context)
      : (convertByCast(source, from, context) ?? convertThroughText(source, from, context));
  return type.kind === "timestamp" ? { ...conversion, value: dialect.inZone(conversion.value) } : conversion;
}
