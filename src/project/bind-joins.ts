// The steps that bring in another table.
import { byName, fold } from "../base/words.js";
import { areAlike, exactScale, typeHolding } from "../compile/engine-types.js";
import { typeName } from "../spec/column-type.js";
import type { Lookup, Name } from "../spec/definitions.js";
import type { Bound } from "./bind-recipe.js";
import type { Binder } from "./binder.js";
import type { Shape, ShapeColumn } from "./shape.js";

const SAME_TYPE = "Give both the same type, under the input's columns or with a cast in a mutate step.";

function nameOfType(type: string): string {
  const held = typeHolding(type);
  return held.kind === "string" && type !== "VARCHAR" ? type : typeName(held);
}

export function bindLookup(binder: Binder, near: Shape, lookup: Lookup): Bound {
  const { name: table, at } = lookup.from;
  const far = binder.table(table);
  const pairs = lookup.by.map((pair) => {
    const [ours, theirs] = [binder.column(near, pair.ours), binder.column(far, pair.theirs)];
    // The engine would match '007' with 7.
    if (ours.type && theirs.type && !areAlike(ours.type, theirs.type)) {
      const message = `${ours.name} is ${nameOfType(ours.type)} here, but ${theirs.name} is ${nameOfType(theirs.type)} in ${table}.`;
      binder.diagnostics.report(pair.ours.at, message, SAME_TYPE);
    }
    return { ours, theirs };
  });
  const brought: [name: string, column: ShapeColumn, at: Name["at"]][] = lookup.columns
    ? lookup.columns.map(({ to, from }) => [to.name, { ...binder.column(far, from), assumed: false }, to.at])
    : far.columns
        .filter((column) => !pairs.some(({ theirs }) => theirs === column))
        .map((column) => [column.name, column, at]);
  const columns = byName(near.columns);
  for (const [name, column, place] of brought) {
    const ours = columns.get(fold(name));
    if (ours && !ours.assumed && !column.assumed) {
      const remedy = `Drop or rename ours first, or choose what to bring, as in columns: {${table}_${name}: ${column.name}}.`;
      binder.diagnostics.report(place, `Both sides have a column ${name}.`, remedy);
    }
    if (!ours || !column.assumed) columns.set(fold(name), { ...column, name });
  }
  const by = pairs.map(({ ours, theirs }) => ({ ours: ours.name, theirs: theirs.name }));
  return {
    steps: [{ kind: "lookup", lookup, by, brought: brought.map(([name, column]) => ({ name, from: column.name })) }],
    shape: { columns: [...columns.values()], open: near.open || (far.open && !lookup.columns) },
  };
}

/** The type that holds the values of both; undefined if there is none. */
function commonType(a: string, b: string): string | undefined {
  if (a === b || b === '"NULL"') return a;
  if (a === '"NULL"') return b;
  if (!areAlike(a, b)) return undefined;
  const [first, second] = [a, b].map(typeHolding);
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
      const ours = columns.get(fold(theirs.name)) ?? theirs;
      const type = ours.type && theirs.type && commonType(ours.type, theirs.type);
      if (ours.type && theirs.type && !type) {
        binder.diagnostics.report(
          at,
          `${ours.name} is ${nameOfType(ours.type)} here, but ${nameOfType(theirs.type)} in ${table}.`,
          SAME_TYPE,
        );
      }
      columns.set(fold(theirs.name), { name: ours.name, type, assumed: ours.assumed && theirs.assumed });
    }
  }
  const united = [...columns.values()];
  return {
    steps: [{ kind: "union", tables: tables.map(({ name }) => name), columns: united }],
    shape: { columns: united, open: shape.open || tables.some(({ name }) => binder.table(name).open) },
  };
}
