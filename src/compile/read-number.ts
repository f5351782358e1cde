// Parses numbers without loss. A plain cast would round, and would accept hexadecimal numbers and underscores.
import type { ColumnType } from "../types/column-type.js";
import { engineType } from "../types/engine-types.js";
import type { Dialect } from "./dialect.js";
import type { DefineValue } from "./layers.js";
import { SAFE_DIGITS } from "./recast-number.js";
import { commaAsPoint, EXPONENT, respellNumber } from "./spelled-number.js";
import { decimalMark, type Reader, refusesPlainNumbers, type TextStyle } from "./text-style.js";

const MANTISSA = "[+-]?(\\d+\\.?\\d*|\\.\\d+)";

const NOT_DIGITS = "[eE].*|\\D";

/** `0.0120e5` has the digits `12`. If a cast keeps them, it has kept the value. */
export function significantDigits(number: string, dialect: Dialect): string {
  return `trim(${dialect.removeMatches(number, NOT_DIGITS)}, '0')`;
}

function exactDouble(text: string, style: TextStyle, define: DefineValue, dialect: Dialect): string {
  const digitsOf = (number: string): string => significantDigits(number, dialect);
  const isNumber = dialect.matchesPattern(text, `${MANTISSA}(${EXPONENT})?`);
  const value = define(`case when ${isNumber} then ${dialect.castChecked(text, "DOUBLE")} end`);
  // A double always keeps 15 digits. Longer text must equal the double printed in its shortest form, or at that length.
  const isShort = `${dialect.asciiLength(text)} <= ${SAFE_DIGITS} and abs(${value}) between 1e-300 and 1e300`;
  const digits = define(`case when ${dialect.isFinite(value)} and not (${isShort}) then ${digitsOf(text)} end`);
  const atLength = `when ${dialect.asciiLength(digits)} > 800 or ${value} = 0 then null
    when ${digits} = ${digitsOf(dialect.roundedDigits(value, dialect.asciiLength(digits)))} then ${value}`;
  return `case
    when ${digits} is null then case when ${dialect.isFinite(value)} then ${value} end
    when ${digits} = ${digitsOf(dialect.shortestDigits(value))} then ${value}
    ${style.exact ? "" : atLength}
  end`;
}

function exactDecimal(text: string, column: ColumnType, define: DefineValue, dialect: Dialect): string {
  const [wholeDigits, scale] = column.kind === "decimal" ? [column.precision - column.scale, column.scale] : [19, 0];
  // The engine cannot cast every exponent form, so the point is moved in the text. `point` is the number of digits
  // before it.
  const point = define(`case when (${dialect.contains(text, "'e'")} or ${dialect.contains(text, "'E'")})
    and ${dialect.matchesPattern(text, MANTISSA + EXPONENT)} then
    cast(${dialect.extract(text, "[^eE]*$", 0)} as integer) + cast(${dialect.asciiLength(dialect.extract(text, "^[+-]?(\\d*)", 1))} as integer)
  end`);
  const digits = dialect.removeMatches(text, NOT_DIGITS);
  const whole = `rpad(${digits}, greatest(${point}, 0), '0')`;
  const fraction = `rpad('', greatest(-${point}, 0), '0') || substr(${digits}, greatest(${point}, 0) + 1)`;
  const moved = `case when ${text} like '-%' then '-0' else '0' end || ${whole} || '.' || ${fraction}`;
  const plain = define(`case when ${point} is null then ${text} else ${moved} end`);
  // A pattern finds the values that do not fit, because a failing cast is slow.
  const [before, after] = [`0*\\d{0,${wholeDigits}}`, scale ? `\\d{1,${scale}}0*` : "0+"];
  const fitting = `[+-]?((0+${wholeDigits ? `|0*\\d{1,${wholeDigits}}` : ""})\\.?|${before}\\.${after})`;
  return `case when ${dialect.matchesPattern(plain, fitting)} then ${dialect.castChecked(plain, engineType(column))} end`;
}

export function numberReader(column: ColumnType, style: TextStyle, dialect: Dialect): Reader {
  const type = engineType(column);
  const hasComma = decimalMark(style) === "," && column.kind !== "integer";
  const fast: Reader["fast"] = (text, define) => {
    const withPoint = hasComma ? define(commaAsPoint(text, dialect)) : text;
    const value = define(dialect.fastCast(withPoint, type));
    if (column.kind !== "number") return [value, `cast(${value} as varchar) = ${withPoint}`];
    return [
      value,
      `${dialect.asciiLength(withPoint)} <= ${SAFE_DIGITS} and ${value} is not null and not ${dialect.hasNonNumeral(withPoint)}`,
    ];
  };
  return {
    fast: refusesPlainNumbers(style) ? undefined : fast,
    respell: (text, define) => respellNumber(text, style, define, dialect),
    exact: (text, define) =>
      column.kind === "number"
        ? exactDouble(text, style, define, dialect)
        : exactDecimal(text, column, define, dialect),
  };
}
