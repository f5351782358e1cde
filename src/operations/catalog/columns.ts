import type { ColumnLineage } from "../../graph/column-lineage.js";
import type { ColumnRef } from "../../graph/trace.js";
import { typeName } from "../../spec/column-type.js";
import type { Product } from "../../spec/definitions.js";
import type { ColumnSpec } from "../../spec/schema/contract.js";

export interface CatalogColumn {
  name: string;
  type: string;
  is_key: boolean;
  description?: string;
  /** As the contract writes them. */
  settings: Omit<ColumnSpec, "type" | "description">;
  /** One step back. */
  parents: ColumnRef[];
  /** The columns of files at which its value starts. */
  sources: ColumnRef[];
  /** False where some SQL on the way does not tell exactly. */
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
