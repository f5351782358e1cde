// The engine's casts round, and take hexadecimal and underscores. These prove each conversion lossless.
import { literal } from "../base/quote.js";
import type { ColumnType } from "../spec/column-type.js";
import { engineType } from "./engine-types.js";
import type { Let } from "./layers.js";
import type { Reader, TextStyle } from "./text-style.js";

const NUMBER = literal("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,4})?");

/** Each mark stands for its typographic kin too. */
const THOUSANDS: Record<string, string> = { " ": "[ \\x{A0}\\x{202F}\\x{2009}]", "'": "['’]" };

export function decimalMark({ decimal, thousands }: Pick<TextStyle, "decimal" | "thousands">): string {
  return decimal ?? (thousands === "." ? "," : ".");
}

/** The text with a decimal point and no thousands marks; null where it breaks the style. */
function plainSpelling(text: string, style: TextStyle, define: Let): string {
  let plain = text;
  if (style.thousands) {
    const mark = THOUSANDS[style.thousands] ?? `[${style.thousands}]`;
    const grouped = literal(`[+-]?[1-9]\\d{0,2}(${mark}\\d{3})+([${decimalMark(style)}]\\d*)?`);
    plain = define(
      `case when regexp_full_match(${text}, ${grouped}) then regexp_replace(${text}, ${literal(mark)}, '', 'g') else ${text} end`,
    );
  }
  if (decimalMark(style) === ".") return plain;
  return define(`case when not contains(${plain}, '.') then replace(${plain}, ',', '.') end`);
}

/** `0.0120e5` has the digits `12`. A cast that keeps them has kept the value. */
function digitsOf(text: string): string {
  return `trim(regexp_replace(${text}, '[eE].*|\\D', '', 'g'), '0')`;
}

function exactDouble(text: string, define: Let): string {
  const value = define(`case when regexp_full_match(${text}, ${NUMBER}) then try_cast(${text} as double) end`);
  const digits = digitsOf(text);
  // Fifteen digits always survive. More must be what a program prints for this double, in short or at that length.
  return `case
    when not isfinite(${value}) then null
    when strlen(${text}) <= 15 and abs(${value}) > 1e-300 then ${value}
    when ${digits} = ${digitsOf(`cast(${value} as varchar)`)} then ${value}
    when strlen(${digits}) between 1 and 700 and ${value} <> 0 then
      case when ${digits} = ${digitsOf(`printf('%.*e', strlen(${digits}) - 1, ${value})`)} then ${value} end
  end`;
}

function exactFixed(text: string, type: string, scale: number): string {
  const plain = literal(`[+-]?\\d+(\\.\\d{0,${scale}})?`);
  // The engine cannot cast every exponent form, so the point is moved in the text.
  const digits = `regexp_replace(${text}, '[eE].*|\\D', '', 'g')`;
  const exponent = `coalesce(try_cast(regexp_extract(${text}, '[eE](.*)', 1) as integer), 0)`;
  const point = `strlen(regexp_extract(${text}, '^[+-]?(\\d*)', 1)) + ${exponent}`;
  const whole = `rpad(${digits}, cast(greatest(${point}, 0) as integer), '0')`;
  const fraction = `rtrim(repeat('0', -(${point})) || substr(${digits}, greatest(${point}, 0) + 1), '0')`;
  const moved = `case when starts_with(${text}, '-') then '-0' else '0' end || ltrim(${whole}, '0') || '.' || ${fraction}`;
  return `case
    when regexp_full_match(${text}, ${plain}) then try_cast(${text} as ${type})
    when regexp_full_match(${text}, ${NUMBER}) then
      case when strlen(${fraction}) <= ${scale} then try_cast(${moved} as ${type}) end
  end`;
}

export function numberReader(column: ColumnType, style: TextStyle): Reader {
  const type = engineType(column);
  const scale = column.kind === "decimal" ? column.scale : 0;
  const hasComma = decimalMark(style) === "," && column.kind !== "integer";
  return {
    quick(text, define) {
      const pointed = hasComma
        ? define(`case when not contains(${text}, '.') then replace(${text}, ',', '.') end`)
        : text;
      const value = define(`try_cast(${pointed} as ${type})`);
      if (column.kind !== "number") return [value, `cast(${value} as varchar) = ${pointed}`];
      return [value, `strlen(${pointed}) <= 15 and ${value} is not null and not ${pointed} glob '*[!0-9.-]*'`];
    },
    exact(text, define) {
      const plain = plainSpelling(text, style, define);
      return column.kind === "number" ? exactDouble(plain, define) : exactFixed(plain, type, scale);
    },
  };
}
