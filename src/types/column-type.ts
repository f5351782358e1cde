export const PLAIN_TYPES = ["string", "integer", "number", "boolean", "date", "time", "timestamp"] as const;

export type ColumnType = { kind: (typeof PLAIN_TYPES)[number] } | { kind: "decimal"; precision: number; scale: number };

export function parseType(text: string): ColumnType | undefined {
  const name = text.trim().toLowerCase();
  const kind = PLAIN_TYPES.find((type) => type === name);
  if (kind) return { kind };
  const [precision = 0, scale = 0] = /^decimal\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name)?.slice(1).map(Number) ?? [];
  return precision >= 1 && precision <= 38 && scale <= precision ? { kind: "decimal", precision, scale } : undefined;
}

export function typeName(type: ColumnType): string {
  return type.kind === "decimal" ? `decimal(${type.precision},${type.scale})` : type.kind;
}

export function isNumeric({ kind }: ColumnType): boolean {
  return kind === "integer" || kind === "decimal" || kind === "number";
}
