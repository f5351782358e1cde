// Imports foreign keys: as `references` for one column, and as a rule for several.
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { freeName } from "../../conversion/ids.js";
import { type Notes, Untranslatable } from "../../conversion/notes.js";
import { columnNamed, type DraftColumn, type DraftTable, sqlName, tableNamed } from "./draft.js";
import type { Element } from "./element.js";

interface End {
  table: DraftTable;
  column: DraftColumn;
}

function referencesIn(relationship: Element, key: string): string[] {
  return relationship.peek(key)?.items ? (relationship.texts(key) ?? []) : [relationship.text(key) ?? []].flat();
}

/** `table.column` by names, or `/schema/table/properties/column` by ids. */
function endOf(reference: string, tables: readonly DraftTable[]): End {
  const byIds = /^#?\/?schema\/([^/]+)\/properties\/([^/]+)$/.exec(reference);
  const [, tableName = "", columnName = ""] = byIds ?? /^([^#/]+)\.([^./]+)$/.exec(reference) ?? [];
  const withId = <T extends { element: Element }>(all: readonly T[], id: string): T | undefined =>
    all.find(({ element }) => byIds && element.peek("id")?.typed === id);
  const table = withId(tables, tableName) ?? tableNamed(tables, tableName);
  if (!table) throw new Untranslatable(`${reference} is not a column of a table in this document.`);
  return { table, column: withId(table.columns, columnName) ?? columnNamed(table, columnName) };
}

function relate(table: DraftTable, from: readonly End[], to: readonly End[]): void {
  const target = to[0]?.table;
  const isConsistent = from.every((end) => end.table === table) && to.every((end) => end.table === target);
  if (!target || !isConsistent || from.length !== to.length)
    throw new Untranslatable(`It must link columns of ${table.id} to the same number of columns in one table.`);
  if (!target.source)
    throw new Untranslatable(`It needs a product ${target.id}, and no local server says where those rows are.`);
  const pairs = from.map(({ column }, index) => [column, assertPresent(to[index]).column] as const);
  const [fromColumn, toColumn] = assertPresent(pairs[0]);
  const reference = `${target.id}.${toColumn.name}`;
  if (pairs.length === 1 && (fromColumn.settings.references ?? reference) === reference) {
    fromColumn.settings.references = reference;
    return;
  }
  const filled = pairs.map(([column]) => `ours.${sqlName(column)} is not null`).join(" and ");
  const equal = pairs.map(([a, b]) => `theirs.${sqlName(b)} = ours.${sqlName(a)}`).join(" and ");
  const otherTable = target === table ? "data" : identifier(target.id);
  const taken = table.rules.map(({ name }) => name);
  table.rules.push({
    name: freeName(`${pairs.map(([{ name }]) => name).join("_")}_in_${target.id}`, taken),
    sql: `select * from data as ours where ${filled} and not exists (select 1 from ${otherTable} as theirs where ${equal})`,
  });
}

export function importRelationships(table: DraftTable, tables: readonly DraftTable[], notes: Notes): void {
  for (const column of [...table.columns, undefined]) {
    const owner = column?.element ?? table.element;
    for (const relationship of owner.list("relationships")) {
      const targets = referencesIn(relationship, "to");
      notes.attempt("check", `${owner.name}: relationship to ${targets.join(", ")}`, () => {
        const sources = referencesIn(relationship, "from");
        const type = relationship.text("type") ?? "foreignKey";
        if (type !== "foreignKey") throw new Untranslatable(`Its type is ${type}, not foreignKey.`);
        const to = targets.map((reference) => endOf(reference, tables));
        if (column && to.length) for (const end of to) relate(table, [{ table, column }], [end]);
        else {
          const from = sources.map((reference) => endOf(reference, tables));
          relate(table, from, to);
        }
      });
    }
  }
}
