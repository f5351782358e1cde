import type { ColumnLineage } from "../../graph/column-lineage.js";
import type { ColumnRef } from "../../graph/trace.js";
import type { Product } from "../../spec/definitions.js";
import type { ColumnSpec } from "../../spec/schema/contract.js";
import { typeName } from "../../types/column-type.js";

export interface CatalogColumn {
  name: string;
  type: string;
  is_key: boolean;
  description?: string;
  /** The settings as written in the contract. */
  settings: Omit<ColumnSpec, "type" | "description">;
  /** The columns that it is directly computed from. */
  parents: ColumnRef[];
  /** The input columns that its value originally comes from. */
  sources: ColumnRef[];
  /** False if some SQL on the path cannot be traced exactly. */
  complete: boolean;
}

export function catalogColumns({ id, contract, definition }: Product, lineage: ColumnLineage): CatalogColumn[] {
  return contract.columns.map(({ name, type }) => {
    const written = definition.contract.columns[name];
    const { type: _, description, ...settings }: ColumnSpec = typeof written === "object" ? written : { type: "" };
    const start = { product: id, column: name };
    const { values, unknown } = lineage.upstream(start);
    return {
      name,
      type: typeName(type),
      is_key: contract.key.includes(name),
      description,
      settings,
      parents: lineage.direct(start)?.values ?? [],
      sources: values.filter(({ input }) => input),
      complete: !unknown.length,
    };
  });
}
