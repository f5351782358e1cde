import { present } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { engineType } from "../compile/engine-types.js";
import { parseType } from "../spec/column-type.js";
import type { Contract } from "../spec/definitions.js";
import { RESERVED_PREFIX } from "../spec/names.js";

export interface ShapeColumn {
  name: string;
  /** The engine's type. Absent where it is not known yet, or where an error has been reported. */
  type?: string;
  /** The file may turn out not to have it. */
  assumed?: boolean;
}

/** What is known of a table's columns. Before data is read it may be incomplete; in a run it never is. */
export interface Shape {
  columns: ShapeColumn[];
  /** There may be further columns. */
  open: boolean;
}

export const UNKNOWN_SHAPE: Shape = { columns: [], open: true };

export function contractShape(contract: Contract): Shape {
  const typed = contract.columns.map(({ name, type }) => ({ name, type: engineType(type) }));
  return { columns: [...typed, ...contract.untyped.map((name) => ({ name }))], open: contract.allowExtra };
}

export function releaseShape(columns: readonly { name: string; type: string }[]): Shape {
  return {
    columns: columns.map(({ name, type }) => ({ name, type: engineType(present(parseType(type))) })),
    open: false,
  };
}

/** A query of no use but to bind against. */
export function emptyTable(columns: readonly ShapeColumn[]): string {
  const typed = columns.map(({ name, type }) => `cast(null as ${type}) as ${identifier(name)}`);
  return `select ${typed.join(", ") || `null as ${RESERVED_PREFIX}none`}`;
}
