// Binds the steps that read another table: lookup and union.
import { byName, foldName } from "../base/words.js";
import type { BoundStep } from "../compile/plan.js";
import type { Lookup, Name } from "../spec/definitions.js";
import { typeName } from "../types/column-type.js";
import { areCompatible, columnTypeFor, exactScale } from "../types/engine-types.js";
import type { Binder } from "./binder.js";
import type { Shape, ShapeColumn } from "./shape.js";

/** Steps that are ready to compile, and the table that they produce. */
export interface Bound {
  steps: BoundStep[];
  shape: Shape;
}

const SAME_TYPE = "Give both the same type, under the input's columns or with a cast in a mutate step.";

function nameOfType(type: string): string {
  const held = columnTypeFor(type);
  return held.kind === "string" && type !== "VARCHAR" ? type : typeName(held);
}

export function bindLookup(binder: Binder, left: Shape, lookup: Lookup): Bound {
  const { name: table, at } = lookup.from;
  const right = binder.table(table);
  const pairs = lookup.by.map((pair) => {
    const [ours, theirs] = [binder.column(left, pair.ours), binder.column(right, pair.theirs)];
    // Different types are refused, because the engine would match '007' with 7.
    if (ours.type && theirs.type && !areCompatible(ours.type, theirs.type)) {
      const message = `${ours.name} is ${nameOfType(ours.type)} here, but ${theirs.name} is ${nameOfType(theirs.type)} in ${table}.`;
      binder.diagnostics.report("type-mismatch", pair.ours.at, message, SAME_TYPE);
    }
    return { ours, theirs };
  });
  const brought: [name: string, column: ShapeColumn, at: Name["at"]][] = lookup.columns
    ? lookup.columns.map(({ to, from }) => [to.name, { ...binder.column(right, from), assumed: false }, to.at])
    : right.columns
        .filter((column) => !pairs.some(({ theirs }) => theirs === column))
        .map((column) => [column.name, column, at]);
  const columns = byName(left.columns);
  for (const [name, column, place] of brought) {
    const ours = columns.get(foldName(name));
    if (ours && !ours.assumed && !column.assumed) {
      const remedy = `Drop or rename this table's column first, or choose which columns to add, as in columns: {${table}_${name}: ${column.name}}.`;
      binder.diagnostics.report("duplicate-name", place, `Both sides have a column ${name}.`, remedy);
    }
    if (!ours || !column.assumed) columns.set(foldName(name), { ...column, name });
  }
  const by = pairs.map(({ ours, theirs }) => ({ ours: ours.name, theirs: theirs.name }));
  return {
    steps: [
      { kind: "lookup", lookup, by, addedColumns: brought.map(([name, column]) => ({ name, from: column.name })) },
    ],
    shape: { columns: [...columns.values()], open: left.open || (right.open && !lookup.columns) },
  };
}

/** The type that holds the values of both; undefined if there is none. */
export function commonType(a: string, b: string): string | undefined {
  if (a === b || b === '"NULL"') return a;
  if (a === '"NULL"') return b;
  if (!areCompatible(a, b)) return undefined;
  const [first, second] = [a, b].map(columnTypeFor);
  if (first?.kind === "integer" && second?.kind === "integer") return "BIGINT";
  const scale = Math.max(exactScale(a) ?? 0, exactScale(b) ?? 0);
  const whole = Math.max(
    ...[first, second].map((type) => (type?.kind === "decimal" ? type.precision - type.scale : 19)),
  );
  return `DECIMAL(${Math.min(38, whole + scale)},${scale})`;
}

export function bindUnion(binder: Binder, shape: Shape, tables: readonly Name[]): Bound {
  const columns = byName(shape.columns);
  for (const { name: table, at } of tables) {
    for (const theirs of binder.table(table).columns) {
      const ours = columns.get(foldName(theirs.name)) ?? theirs;
      const type = ours.type && theirs.type && commonType(ours.type, theirs.type);
      if (ours.type && theirs.type && !type) {
        const message = `${ours.name} is ${nameOfType(ours.type)} here, but ${nameOfType(theirs.type)} in ${table}.`;
        binder.diagnostics.report("type-mismatch", at, message, SAME_TYPE);
      }
      columns.set(foldName(theirs.name), { name: ours.name, type, assumed: ours.assumed && theirs.assumed });
    }
  }
  const united = [...columns.values()];
  return {
    steps: [{ kind: "union", tables: tables.map(({ name }) => name), columns: united }],
    shape: { columns: united, open: shape.open || tables.some(({ name }) => binder.table(name).open) },
  };
}
