// SQL that renders a value as a worksheet cell, so that the engine builds the XML and no row passes through Node.
import { literal } from "../../base/quote.js";
import { textOf } from "../../compile/render.js";
import { exactScale, TEXT } from "../../types/engine-types.js";
import { EPOCH } from "./values.js";

/** The most decimals that a number format may have. */
const MAX_DECIMALS = 30;
const LINE_FEED = 10;
const TAB = 9;
/** Characters that XML cannot hold, and the carriage return, which XML would turn into a line feed. */
const CONTROLS = [...Array(32).keys(), 0xfffe, 0xffff].filter((code) => code !== TAB && code !== LINE_FEED);

/** The number format of a column's cells. Without one, Excel shows twelve digits as 1.23E+11. */
export function formatCode(type: string): string {
  if (type === "DATE") return "yyyy\\-mm\\-dd";
  if (type === TEXT) return "@";
  const scale = exactScale(type);
  if (scale === undefined || scale > MAX_DECIMALS) return "General";
  return scale ? `0.${"0".repeat(scale)}` : "0";
}

export function needsEscapes(text: string): string {
  return `regexp_matches(${text}, '[\\x00-\\x1f&<>\\x{FFFE}\\x{FFFF}]|_x')`;
}

function escaped(text: string): string {
  const marked = `regexp_replace(${text}, '_(x[0-9a-fA-F]{4})', '_x005F_\\1', 'g')`;
  const xml = `replace(replace(replace(replace(${marked}, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), chr(${LINE_FEED}), '&#10;')`;
  const control = `case when unicode(letter) in (${CONTROLS.join(", ")}) then printf('_x%04X_', unicode(letter)) else letter end`;
  return `case
    when not ${needsEscapes(text)} then ${text}
    when not regexp_matches(${text}, '[\\x00-\\x08\\x0b-\\x1f\\x{FFFE}\\x{FFFF}]') then ${xml}
    else array_to_string(list_transform(regexp_extract_all(${xml}, '(?s).'), lambda letter: ${control}), '')
  end`;
}

/**
 * SQL for when a value fits a number, date or boolean cell without losing a digit, and for the rest of that cell's XML.
 */
function nativeCell(value: string, text: string, type: string): [when: string, rest: string] | undefined {
  const stored = (content: string): string => `'><v>' || ${content} || '</v></c>'`;
  if (type === "BOOLEAN") return ["true", `' t="b"' || ${stored(`cast(${value} as integer)`)}`];
  if (type === "DATE")
    return [`${value} between date '1900-03-01' and date '9999-12-31'`, stored(`(${value} - date '${EPOCH}')`)];
  const fits = `(strlen(${text}) <= 15 or strlen(trim(regexp_replace(${text}, 'e.*|\\D', '', 'g'), '0')) <= 15)`;
  if (type === "DOUBLE" || type === "FLOAT")
    return [`${fits} and (${value} = 0 or abs(cast(${value} as double)) between 1e-307 and 1e307)`, stored(text)];
  if ((exactScale(type) ?? Infinity) > MAX_DECIMALS) return undefined;
  return [`${fits} and abs(cast(${value} as double)) < 1e15`, stored(text)];
}

/** The result is null for a null value. `reference` is SQL for the cell's address, such as B7. */
export function cellSql(value: string, type: string, reference: string, style: number, escapes: boolean): string {
  const text = textOf(value, type);
  const asText = `' t="inlineStr"><is><t xml:space="preserve">' || ${escapes ? escaped(text) : text} || '</t></is></c>'`;
  const native = nativeCell(value, text, type);
  const rest = native ? `case when ${native[0]} then ${native[1]} else ${asText} end` : asText;
  return `'<c r="' || ${reference} || ${literal(`" s="${style}"`)} || ${rest}`;
}
