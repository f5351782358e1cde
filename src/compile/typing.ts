import { identifier } from "../base/quote.js";
import type { ColumnType } from "../spec/column-type.js";
import { convert } from "./convert.js";
import { engineType } from "./engine-types.js";
import { type Flow, freshName, from, type Rejection } from "./flow.js";
import { Layers } from "./layers.js";
import type { TextStyle } from "./text-style.js";

/** What one column is to become. */
export interface Retyping {
  /** Its engine type now. */
  from: string;
  type: ColumnType;
  style: TextStyle;
}

export interface Typed {
  flow: Flow;
  /** The working column that is null in each row whose values all fit. Absent where all must. */
  marker?: string;
  /** By column name: what it rejects, if it turns out to reject anything. */
  rejections: Map<string, Rejection>;
}

/**
 * Converts the columns that `retypings` names. The texts of a row's rejected values share one list, so a clean row
 * costs one null. `alwaysMark` gives the same columns whatever the conversions, for tables that are to be appended.
 */
export function typed(flow: Flow, retypings: ReadonlyMap<string, Retyping>, alwaysMark = false): Typed {
  const layers = new Layers();
  const marker = freshName(flow);
  const rejections = new Map<string, Rejection>();
  const slots: string[] = [];
  let converts = false;
  const values = flow.columns.map(({ name }) => {
    const retyping = retypings.get(name);
    if (!retyping) return identifier(name);
    const define = layers.chain();
    const { value, rejected } = convert(identifier(name), retyping.from, retyping.type, retyping.style, define);
    converts ||= value !== identifier(name);
    if (rejected || (alwaysMark && retyping.type.kind !== "string")) {
      slots.push(rejected ? define(rejected) : "cast(null as varchar)");
      rejections.set(name, { ...retyping, text: `${marker}[${slots.length}]` });
    }
    return `${value} as ${identifier(name)}`;
  });
  if (!converts && !slots.length) return { flow, rejections };

  const marked = slots.length
    ? [`case when coalesce(${slots.join(", ")}) is not null then [${slots.join(", ")}] end as ${marker}`]
    : [];
  // Two texts can become one value, as `1` and `01` do.
  const keepsValues = (name: string): boolean => {
    const retyping = retypings.get(name);
    return !retyping || retyping.from === engineType(retyping.type);
  };
  return {
    flow: {
      ...flow,
      sql: `select ${[...values, ...flow.hidden, ...marked].join(", ")} from ${layers.over(from(flow))}`,
      columns: flow.columns.map((column) => (retypings.has(column.name) ? { ...column, converted: true } : column)),
      hidden: slots.length ? [...flow.hidden, marker] : flow.hidden,
      distinct: flow.distinct.filter((names) => names.every(keepsValues)),
      pending: flow.pending + 1,
    },
    marker: slots.length ? marker : undefined,
    rejections,
  };
}
