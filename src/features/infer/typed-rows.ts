import { identifier } from "../../base/quote.js";
import { type Flow, flowOf } from "../../compile/flow.js";
import { convertColumns } from "../../compile/typing.js";
import type { Inference } from "./infer.js";

/** The file's rows, with the inferred names and types. */
export function typedRows({ columns, sql }: Inference, timezone: string): Flow {
  const named = columns.map(({ index, name }) => `c${index} as ${identifier(name)}`);
  const retypings = new Map(
    columns.map(({ name, from, type, style, nulls }) => [
      name,
      { from, type, style: { ...style, nulls, anySpelling: true, zone: timezone } },
    ]),
  );
  return convertColumns(flowOf(`select ${named.join(", ")} from (${sql})`, columns), retypings).flow;
}
