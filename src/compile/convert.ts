// A value is converted only where nothing is lost, whether it comes from a file or from a recipe.
import { literal } from "../base/quote.js";
import { type ColumnType, isNumeric } from "../spec/column-type.js";
import { engineType, exactScale, INSTANT, TEXT } from "./engine-types.js";
import type { Let } from "./layers.js";
import { numberReader } from "./read-number.js";
import { dateReader, isInCalendar, timeReader, timestampReader } from "./read-time.js";
import { textOf } from "./render.js";
import type { Reader, TextStyle } from "./text-style.js";

/** The error that ends a hopeful conversion. */
export const MISFIT = "a value needs the exact path";

export interface Conversion {
  /** Null where the original was null or did not fit. */
  value: string;
  /** The original as text where it did not fit, else null. Absent where everything fits. */
  rejected?: string;
}

/** Spaces of any width, tabs, and the marks of no width that copying leaves at the ends of a cell. */
const PADDING = "[\\t\\p{Zs}\\x{200B}\\x{FEFF}]";

const booleanReader: Reader = {
  quick: (text) => [`try_cast(${text} as boolean)`, `${text} in ('true', 'false')`],
  exact: (text) => `case
    when lower(${text}) in ('true', 't', 'yes', 'y', '1') then true
    when lower(${text}) in ('false', 'f', 'no', 'n', '0') then false
  end`,
};

/** The comparison spares most cells the pattern. */
export function isBlank(text: string): string {
  return `(${text} not between '!' and '~' and regexp_full_match(${text}, '${PADDING}*'))`;
}

function unpadded(text: string): string {
  return `regexp_replace(${text}, '^${PADDING}+|${PADDING}+$', '', 'g')`;
}

/** The engine's normalisation would cut the text at a NUL. */
function composed(text: string): string {
  return `case when contains(${text}, chr(0)) then ${text} else nfc_normalize(${text}) end`;
}

/** Plain ASCII without padding, which needs neither trimming nor normalising. */
function isTidy(text: string): string {
  return `${text} >= '!' and strlen(${text}) = length(${text}) and not suffix(${text}, ' ') and not suffix(${text}, '\t')`;
}

function trimmed(text: string): string {
  return `case when ${isTidy(text)} then ${text} when ${text} <> '' then nullif(${composed(unpadded(text))}, '') end`;
}

function isNullMark(text: string, { nulls }: TextStyle): string | undefined {
  return nulls?.length ? `${text} in (${nulls.map((mark) => literal(mark.normalize("NFC"))).join(", ")})` : undefined;
}

/** The text without what means nothing; null where nothing is left. */
function asString(text: string, style: TextStyle, define: Let): string {
  let clean = text;
  if (style.cells) clean = define(style.trim === false ? `nullif(${composed(text)}, '')` : trimmed(text));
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

/** The trimmed text for the exact path; null where the quick path is right. */
function unsettled(text: string, isRight: string, { cells }: TextStyle): string {
  const rest = cells ? `when ${text} = '' or (${isTidy(text)}) then ${text} else ${unpadded(text)}` : `else ${text}`;
  return `case when ${isRight} then null ${rest} end`;
}

function fromText(text: string, type: ColumnType, style: TextStyle, define: Let): Conversion {
  if (type.kind === "string") return { value: asString(text, style, define) };
  const reader = readerOf(type, style);
  const quick = style.unusual ? undefined : reader.quick;
  // The cast of an empty cell would fail, which is slow.
  const filled = quick && style.cells ? define(`nullif(${text}, '')`) : text;
  const [candidate, isRight] = quick?.(filled, define) ?? ["null", "false"];
  const isMark = isNullMark(text, style);
  if (style.hopeful && quick && !isMark) {
    return { value: `case when ${isRight} then ${candidate} when ${filled} is not null then error('${MISFIT}') end` };
  }
  const rest = define(unsettled(text, isMark ? `(${isRight}) and not ${isMark}` : isRight, style));
  // An empty text is no value in a cell. Anywhere else it is one, and does not fit.
  const present = [`${rest} ${style.cells ? "<> ''" : "is not null"}`];
  if (isMark) present.push(`not ${isNullMark(composed(rest), style)}`);
  const hasValue = present.join(" and ");
  const exact = reader.exact(rest, define);
  const value = define(`case when ${rest} is null then ${candidate} when ${hasValue} then ${exact} end`);
  return { value, rejected: `case when ${value} is null and ${hasValue} then ${rest} end` };
}

/** What the quick path casts a text to, for the types where a miss is costly. */
export function quickCandidate(
  text: string,
  to: { from: string; type: ColumnType; style: TextStyle },
  define: Let,
): string | undefined {
  const casts = to.from === TEXT && (isNumeric(to.type) || to.type.kind === "date");
  return casts ? readerOf(to.type, to.style).quick?.(text, define)[0] : undefined;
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
  const scale = exactScale(from);
  // The engine's own cast of a BIGNUM fails with an internal error.
  const onlyWidens = from !== "BIGNUM" && (scale ?? Infinity) <= (exactScale(to) ?? -1);
  if (from === to || onlyWidens) {
    const value = define(onlyWidens ? `try_cast(${source} as ${to})` : `case when ${sound} then ${source} end`);
    return { value, rejected: `case when ${value} is null then ${textOf(source, from)} end` };
  }
  // Everything else goes by its exact text. An instant is a date where it is midnight on the local clock.
  const isLocal = from === INSTANT && type.kind === "date";
  const text = isLocal ? `cast(timezone(${literal(style.zone)}, ${source}) as varchar)` : textOf(source, from);
  return fromText(
    define(text),
    type,
    { zone: style.zone, ambiguous: style.ambiguous, exact: scale !== undefined },
    define,
  );
}
