// A value is converted only where nothing is lost, whether it comes from a file or from a recipe.
import { literal } from "../base/quote.js";
import type { ColumnType } from "../spec/column-type.js";
import { engineType, exactScale, INSTANT, TEXT } from "./engine-types.js";
import type { Let } from "./layers.js";
import { numberReader } from "./read-number.js";
import { dateReader, isInCalendar, timeReader, timestampReader } from "./read-time.js";
import { textOf } from "./render.js";
import type { Reader, TextStyle } from "./text-style.js";

export interface Conversion {
  /** Null where the original was null or did not fit. */
  value: string;
  /** The original as text where it did not fit, else null. Absent where everything fits. */
  rejected?: string;
}

/** Spaces of any width, tabs, and the marks of no width that copying leaves at the ends of a cell. */
const PADDING = "[\\t\\p{Zs}\\x{200B}\\x{FEFF}]";

const booleanReader: Reader = {
  quick: (text) => [`${text} = 'true'`, `${text} = 'true' or ${text} = 'false'`],
  exact: (text) => `case
    when lower(${text}) in ('true', 't', 'yes', 'y', '1') then true
    when lower(${text}) in ('false', 'f', 'no', 'n', '0') then false
  end`,
};

export function isBlank(text: string): string {
  return `(${text} = '' or (not (${text} >= '!' and ${text} < chr(127)) and regexp_full_match(${text}, '${PADDING}+')))`;
}

function trimmed(text: string): string {
  const isTidy = `${text} >= '!' and strlen(${text}) = length(${text}) and not suffix(${text}, ' ') and not suffix(${text}, chr(9))`;
  return `case
    when ${isTidy} then ${text}
    when ${text} <> '' then nullif(nfc_normalize(regexp_replace(${text}, '^${PADDING}+|${PADDING}+$', '', 'g')), '')
  end`;
}

function isNullMark(text: string, { nulls }: TextStyle): string | undefined {
  return nulls?.length ? `${text} in (${nulls.map((mark) => literal(mark.normalize("NFC"))).join(", ")})` : undefined;
}

/** The text without what means nothing; null where nothing is left. */
function cleaned(text: string, style: TextStyle, define: Let): string {
  let clean = text;
  if (style.cells) clean = define(style.trim === false ? `nullif(nfc_normalize(${text}), '')` : trimmed(text));
  const isNull = isNullMark(clean, style);
  return isNull ? define(`case when not ${isNull} then ${clean} end`) : clean;
}

function readerOf(type: ColumnType, style: TextStyle): Reader {
  switch (type.kind) {
    case "boolean":
      return booleanReader;
    case "date":
      return dateReader(style);
    case "time":
      return timeReader(style);
    case "timestamp":
      return timestampReader(style);
    default:
      return numberReader(type, style);
  }
}

function fromText(text: string, type: ColumnType, style: TextStyle, define: Let): Conversion {
  if (type.kind === "string") return { value: cleaned(text, style, define) };
  const reader = readerOf(type, style);
  const [candidate, isRight] = reader.quick?.(text, define) ?? ["null", "false"];
  const isNull = isNullMark(text, style);
  const settled = define(isNull ? `(${isRight}) and not ${isNull}` : isRight);
  const padded = { ...style, trim: true };
  const rest = cleaned(define(`case when ${settled} then null else ${text} end`), padded, define);
  const value = define(
    `case when ${settled} then ${candidate} when ${rest} is not null then ${reader.exact(rest, define)} end`,
  );
  return { value, rejected: `case when ${value} is null then ${rest} end` };
}

/** The condition under which a value that already has the engine's type is one of ours. */
function soundness(value: string, type: ColumnType): string | undefined {
  if (type.kind === "number") return `isfinite(${value})`;
  if (type.kind === "date") return isInCalendar(value);
  if (type.kind === "time") return `${value} < time '24:00:00'`;
  if (type.kind !== "timestamp") return undefined;
  return `${value} >= timestamptz '0001-01-01 00:00:00Z' and ${value} < timestamptz '10000-01-01 00:00:00Z'`;
}

/** Converts `source`, a column of the engine type `from`. */
export function convert(source: string, from: string, type: ColumnType, style: TextStyle, define: Let): Conversion {
  if (from === TEXT) return fromText(source, type, style, define);
  const to = engineType(type);
  const sound = soundness(source, type);
  if (from === to && !sound) return { value: source };
  const onlyWidens = (exactScale(from) ?? Infinity) <= (exactScale(to) ?? -1);
  if (from === to || onlyWidens) {
    const value = define(onlyWidens ? `try_cast(${source} as ${to})` : `case when ${sound} then ${source} end`);
    return { value, rejected: `case when ${value} is null then ${textOf(source, from)} end` };
  }
  // Everything else goes by its exact text. An instant is a date where it is midnight on the local clock.
  const isLocal = from === INSTANT && type.kind === "date";
  const text = isLocal ? `cast(timezone(${literal(style.zone)}, ${source}) as varchar)` : textOf(source, from);
  return fromText(define(text), type, { zone: style.zone, ambiguous: style.ambiguous }, define);
}
