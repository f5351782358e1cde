// Rewrites a number as people write it, such as `(1.200,50)`, to plain text: `-1200.50`. Only text is changed, so no
// digit is lost. Text that fits no spelling, or has two readings, stays as it is and then fails its type.
import { escapeRegExp, literal } from "../base/quote.js";
import type { Dialect } from "./dialect.js";
import type { DefineValue } from "./layers.js";
import { decimalMark, detectsDecimalMark, type Respelled, type TextStyle } from "./text-style.js";

export const EXPONENT = "[eE][+-]?\\d{1,4}";

/** The decimal mark of a value such as `1.200`, whose point could also be a thousands separator. */
export const UNCERTAIN = "?";

const SPACES = " \u00a0\u202f\u2009";
const MINUS = "[-\u2212\u2013]";
export const FULL_WIDTH = "０１２３４５６７８９．，－";

/** Each thousands separator, with its typographic variants. */
const SEPARATORS: Record<string, string> = { ",": ",", ".": ".", " ": SPACES, "'": "'’" };

/** The digits of a number, with everything between them. */
const DIGITS = "[.,]?\\d(?:.*\\d)?";

/** Patterns for a number with its sign, and with the one `unit` that it may have. */
function signedForms(unit?: string): { positive: string; negative: string; digits: string } {
  const gap = `[${SPACES}]*`;
  const withUnit = (inner: string): string =>
    unit ? `(?:${escapeRegExp(unit)}${gap}${inner}|${inner}${gap}${escapeRegExp(unit)})` : inner;
  const withSign = (signed: (inner: string) => string): string =>
    [...new Set([signed(DIGITS), signed(withUnit(DIGITS)), withUnit(signed(DIGITS))])].join("|");
  return {
    positive: withSign((inner) => `\\+?${inner}`),
    negative: withSign((inner) => `(?:${MINUS}${gap}${inner}|${inner}${gap}${MINUS}|\\(${gap}${inner}${gap}\\))`),
    // A currency such as `Fr.` ends in a point that is no part of the number.
    digits: `^(?:${unit ? `${escapeRegExp(unit)}|` : ""}[^\\d.,])*(${DIGITS})`,
  };
}

/** Removes the unit, and writes a negative number with a leading minus sign. */
function withPlainSign(text: string, style: TextStyle, define: DefineValue, dialect: Dialect): string {
  const forms = signedForms(style.percent ? "%" : style.currency);
  const other = define(`case
    when ${dialect.matchesPattern(text, "[+-]?\\d(?:[ -~]*\\d)?")} then null
    when ${dialect.matchesPattern(text, `.*[${FULL_WIDTH}].*`)} then translate(${text}, '${FULL_WIDTH}', '0123456789.,-')
    else ${text}
  end`);
  const digits = dialect.extract(other, forms.digits, 1);
  return define(`case
    when ${other} is null then ${text}
    when ${dialect.matchesPattern(other, forms.positive)} then ${digits}
    when ${dialect.matchesPattern(other, forms.negative)} then '-' || ${digits}
    else ${text}
  end`);
}

/** For guesses about a text, such as hints. It does not check that the signs are in the right places. */
export function withoutSignAndUnit(
  text: string,
  { currency, percent }: Pick<TextStyle, "currency" | "percent"> = {},
): string {
  return text.replace(percent ? "%" : (currency ?? ""), "").replace(/^[\s(+\u2212\u2013-]+|[\s)\u2212\u2013-]+$/g, "");
}

/** A pattern for a number whose digits are grouped by one of the `separators`. */
function groupedPattern(mark: string, separators: readonly string[], { anySpelling }: TextStyle): string {
  const groups = separators.map((separator) => `[1-9]\\d{0,2}(?:[${SEPARATORS[separator] ?? separator}]\\d{3})+`);
  // India groups the higher digits in twos: 12,34,567.
  if (anySpelling && separators.includes(",")) groups.push("[1-9]\\d?(?:,\\d\\d)+,\\d{3}");
  return `[+-]?(?:${groups.join("|")})(?:[${mark}]\\d*)?`;
}

function separatorsBeside(mark: string): string[] {
  return Object.keys(SEPARATORS).filter((separator) => separator !== mark);
}

function withoutSeparators(text: string, separators: readonly string[]): string {
  const characters = separators.flatMap((separator) => [...(SEPARATORS[separator] ?? separator)]);
  // Nested calls of replace are faster than one pattern.
  return characters.reduce((inner, character) => `replace(${inner}, ${literal(character)}, '')`, text);
}

/** Whether the text is like `1,200`, where `mark` could be a decimal mark or a thousands separator. */
function hasTwoReadings(text: string, mark: string, dialect: Dialect): string {
  const matches = dialect.matchesPattern(text, `[+-]?[1-9]\\d{0,2}[${mark}]\\d{3}`);
  return `case when ${text} like '%${mark}___' then ${matches} else false end`;
}

export function commaAsPoint(text: string, dialect: Dialect): string {
  return `case when not ${dialect.contains(text, "'.'")} then replace(${text}, ',', '.') end`;
}

function withDeclaredMark(text: string, style: TextStyle, define: DefineValue, dialect: Dialect): string {
  const mark = decimalMark(style);
  const separators = style.thousands ? [style.thousands] : style.anySpelling ? separatorsBeside(mark) : [];
  let plain = text;
  if (separators.length) {
    const conditions = [dialect.matchesPattern(text, groupedPattern(mark, separators, style))];
    // If the sender changes to the other decimal mark, 1.200 must not become 1200.
    if (!style.thousands) conditions.push(`not ${hasTwoReadings(text, mark === "." ? "," : ".", dialect)}`);
    plain = define(
      `case when ${conditions.join(" and ")} then ${withoutSeparators(text, separators)} else ${text} end`,
    );
  }
  return mark === "." ? plain : define(commaAsPoint(plain, dialect));
}

/** Each value shows its own decimal mark. */
function withOwnMark(text: string, style: TextStyle, define: DefineValue, dialect: Dialect): Respelled {
  const has = (mark: string): string => {
    const grouped = groupedPattern(mark, separatorsBeside(mark), style);
    return dialect.matchesPattern(text, `${grouped}|[+-]?\\d*[${mark}]\\d+(?:${EXPONENT})?`);
  };
  const mark = define(`case
    when ${hasTwoReadings(text, ",", dialect)} then null
    when ${hasTwoReadings(text, ".", dialect)} then '${UNCERTAIN}'
    when ${has(".")} then '.'
    when ${has(",")} then ','
  end`);
  return {
    text: define(`case
      when ${mark} = '.' then ${withoutSeparators(text, separatorsBeside("."))}
      when ${mark} = ',' then replace(${withoutSeparators(text, separatorsBeside(","))}, ',', '.')
      when ${style.isPointAmbiguous ? `${mark} is null` : "true"} then ${text}
    end`),
    decimalMark: `case when ${mark} <> '.' or ${dialect.contains(text, "'.'")} then ${mark} end`,
  };
}

/**
 * Without its sign, 12.5 could mean 12.5% or 1250%. Zero has one reading, and so has a number with an exponent, which
 * is how the readers of workbooks and JSON write a stored number.
 */
function asFraction(plain: string, written: string, dialect: Dialect): string {
  return `case
    when ${dialect.contains(written, "'%'")} then ${plain} || 'e-2'
    when ${dialect.matchesPattern(plain, `[+-]?[0.]+|.*${EXPONENT}`)} then ${plain}
  end`;
}

export function respellNumber(text: string, style: TextStyle, define: DefineValue, dialect: Dialect): Respelled {
  const signed =
    style.anySpelling || style.currency || style.percent ? withPlainSign(text, style, define, dialect) : text;
  const plain = detectsDecimalMark(style)
    ? withOwnMark(signed, style, define, dialect)
    : { text: withDeclaredMark(signed, style, define, dialect) };
  return style.percent ? { ...plain, text: define(asFraction(plain.text, text, dialect)) } : plain;
}
