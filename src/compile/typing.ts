import { identifier } from "../base/quote.js";
import { type ColumnType, isNumeric } from "../types/column-type.js";
import { engineType, TEXT } from "../types/engine-types.js";
import { convert, NEEDS_EXACT_PATH } from "./convert.js";
import { type Flow, freshName, freshNames, from, type Rejection } from "./flow.js";
import { Layers } from "./layers.js";
import { detectsDecimalMark, type TextStyle } from "./text-style.js";

/** The conversion of one column. */
export interface ColumnConversion {
  /** The column's current engine type. */
  from: string;
  type: ColumnType;
  style: TextStyle;
}

export interface ConvertedFlow {
  flow: Flow;
  /** A hidden column that is null in each row whose values all fit their types. Absent if no value can be rejected. */
  marker?: string;
  /** A hidden column that is true in each row with a decimal comma that no setting declares. */
  commaFlag?: string;
  /** For each column that can reject values, how to find them. */
  rejections: Map<string, Rejection>;
}

/**
 * How values that do not fit are marked. `always` gives the same columns for any conversion, so that tables can be
 * appended to each other. `never` is much faster, but raises an error at the first value that the fast path cannot
 * convert.
 */
export type Marking = "always" | "if needed" | "never";

/**
 * Converts the columns that are listed in `retypings`. `isPlain` leaves out the spellings that no setting declares,
 * which are slow to plan and to test. A text that may need them raises the same error as in the marking `never`.
 */
export function convertColumns(
  flow: Flow,
  retypings: ReadonlyMap<string, ColumnConversion>,
  marking: Marking = "if needed",
  isPlain = marking === "never",
): ConvertedFlow {
  const layers = new Layers();
  const marker = freshName(flow);
  const mayRejectMany = marking === "if needed" && [...retypings.values()].some(({ style }) => style.skipFastPath);
  const { dialect } = flow;
  // A list costs only one null in a valid row, whatever the number of columns. A struct is faster if most rows are
  // marked.
  const record = mayRejectMany ? dialect.record : undefined;
  const pack = record ?? dialect.list;
  const rejecting: [string, ColumnConversion][] = [];
  const rejects: string[] = [];
  const decimalMarks: string[] = [];
  let converts = false;
  const values = flow.columns.map(({ name }) => {
    const retyping = retypings.get(name);
    if (!retyping) return identifier(name);
    const define = layers.chain();
    const anySpelling = retyping.style.anySpelling && retyping.from === TEXT;
    const style = { ...retyping.style, anySpelling: anySpelling && !isPlain, fastPathOnly: marking === "never" };
    const raises = marking === "never" || (anySpelling && isPlain);
    const { value, rejected, decimalMark } = convert(
      identifier(name),
      retyping.from,
      retyping.type,
      style,
      define,
      dialect,
    );
    if (decimalMark) decimalMarks.push(decimalMark);
    else if (marking === "always" && isNumeric(retyping.type) && detectsDecimalMark(retyping.style))
      decimalMarks.push("'.'");
    converts ||= value !== identifier(name);
    const isMarked = rejected && !raises;
    if (isMarked || (marking === "always" && retyping.type.kind !== "string")) {
      rejects.push(isMarked ? define(rejected) : "cast(null as varchar)");
      rejecting.push([name, retyping]);
    }
    if (!rejected || !raises) return `${value} as ${identifier(name)}`;
    return `case when ${rejected} is null then ${value} else ${dialect.fail(NEEDS_EXACT_PATH)} end as ${identifier(name)}`;
  });
  const columns = flow.columns.map((column) => {
    const retyping = retypings.get(column.name);
    return retyping ? { ...column, type: engineType(retyping.type), hasNoNulls: false, matches: undefined } : column;
  });
  // Taking a part of the marker is slow, so the text of a single column is not packed.
  const partOf = (index: number): string =>
    rejects.length === 1 ? marker : record ? `${marker}.r${index + 1}` : `${marker}[${index + 1}]`;
  const rejections = new Map(rejecting.map(([name, retyping], index) => [name, { ...retyping, text: partOf(index) }]));
  if (!converts && !rejects.length) return { flow: { ...flow, columns }, rejections };

  const packed = `case when coalesce(${rejects.join(", ")}) is not null then ${pack(rejects)} end`;
  const marked = rejects.length ? [`${rejects.length === 1 ? rejects[0] : packed} as ${marker}`] : [];
  const commaFlag = decimalMarks.length ? freshNames(flow, 2)[1] : undefined;
  if (commaFlag) marked.push(`',' in (${decimalMarks.join(", ")}) as ${commaFlag}`);
  // A conversion can create duplicates: the texts `1` and `01` become the same integer.
  const keepsValues = (name: string): boolean => {
    const retyping = retypings.get(name);
    return !retyping || retyping.from === engineType(retyping.type);
  };
  return {
    flow: {
      ...flow,
      sql: `select ${[...values, ...flow.hidden, ...marked].join(", ")} from ${layers.over(from(flow))}`,
      columns,
      hidden: [...flow.hidden, ...(rejects.length ? [marker] : []), ...(commaFlag ? [commaFlag] : [])],
      distinct: flow.distinct.filter((names) => names.every(keepsValues)),
      pendingSteps: flow.pendingSteps + 1,
    },
    marker: rejects.length ? marker : undefined,
    commaFlag,
    rejections,
  };
}
