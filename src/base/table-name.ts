import { identifier } from "./quote.js";

const PART = /"((?:[^"]|"")+)"|([^".]+)/g;

/**
 * Splits a name such as `sales."a.b"`. Empty if the name is invalid. `fold` is applied to unquoted parts, as in SQL.
 */
export function splitTableName(written: string, fold: (part: string) => string = (part) => part): string[] {
  if (!/^x(\.x)*$/.test(written.replace(PART, "x"))) return [];
  return [...written.matchAll(PART)].map(([, quoted, plain = ""]) => quoted?.replaceAll('""', '"') ?? fold(plain));
}

export function qualified(parts: readonly string[]): string {
  return parts.map(identifier).join(".");
}

/** Trino's names ignore case, even between quotes. */
export function trinoName({ trino }: { trino: string }): string[] {
  return splitTableName(trino.toLowerCase());
}
