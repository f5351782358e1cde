import { INSTANT, TEXT } from "../../types/engine-types.js";

const NAMES: Record<string, string> = {
  bigint: "BIGINT",
  integer: "INTEGER",
  smallint: "INTEGER",
  tinyint: "INTEGER",
  double: "DOUBLE",
  real: "FLOAT",
  boolean: "BOOLEAN",
  date: "DATE",
  unknown: "INTEGER",
};

/** The compiler's name for one of Trino's types. Undefined if there is none, as for nanosecond timestamps. */
export function knownType(type: string): string | undefined {
  if (type.startsWith("decimal")) return type.toUpperCase().replace(" ", "");
  if (type.startsWith("varchar")) return TEXT;
  if (/^timestamp\([0-6]\)/.test(type)) return type.endsWith("zone") ? INSTANT : "TIMESTAMP";
  return /^time\([0-6]\)$/.test(type) ? "TIME" : NAMES[type];
}

/** A type as the client protocol describes it. The arguments are a precision, or the types that it is made of. */
export interface TypeSignature {
  rawType: string;
  arguments: (
    | { kind: "LONG"; value: number }
    | { kind: "TYPE"; value: TypeSignature }
    | { kind: "NAMED_TYPE"; value: { fieldName?: { name: string }; typeSignature: TypeSignature } }
  )[];
}

/** A column with Trino's own name for its type. */
export interface TrinoColumn {
  name: string;
  type: string;
  typeSignature: TypeSignature;
}
