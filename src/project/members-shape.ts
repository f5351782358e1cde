// The columns of an input that stacks several products.
import { findNamed, foldName } from "../base/words.js";
import type { Graph } from "../graph/graph.js";
import type { MembersInput, Product } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { tableContract } from "../spec/strategy.js";
import { typeName } from "../types/column-type.js";
import { columnTypeFor, TEXT } from "../types/engine-types.js";
import { commonType } from "./bind-joins.js";
import { contractShape, type Shape, type ShapeColumn } from "./shape.js";

/** The label, then the members' columns by name. A run gives the `actual` columns of the members that it has. */
export function membersShape(
  graph: Graph,
  { members, label, at }: MembersInput,
  diagnostics: Diagnostics,
  actual?: ReadonlyMap<string, Shape>,
): Shape {
  const columns = new Map<string, ShapeColumn & { member: string }>();
  let open = !members.length;
  for (const member of members) {
    const shape = actual?.get(member) ?? contractShape(tableContract(graph.product(member)));
    open ||= shape.open;
    for (const theirs of shape.columns) {
      const ours = columns.get(foldName(theirs.name)) ?? { ...theirs, member };
      const type = ours.type && theirs.type && commonType(ours.type, theirs.type);
      if (ours.type && theirs.type && !type) {
        const [first, second] = [ours.type, theirs.type].map((one) => typeName(columnTypeFor(one)));
        const message = `${ours.name} is ${first} in ${ours.member}, but ${second} in ${member}.`;
        diagnostics.report("type-mismatch", at.get("products"), message, "Give it the same type in every member.");
      }
      if (label && foldName(label) === foldName(theirs.name)) {
        const remedy = "Choose another label, or remove label to use that column.";
        diagnostics.report("duplicate-name", at.get("label"), `${member} already has a column ${theirs.name}.`, remedy);
      } else columns.set(foldName(theirs.name), { ...ours, type });
    }
  }
  const stacked = [...columns.values()].map(({ name, type }) => ({ name, type }));
  return { columns: [...(label ? [{ name: label, type: TEXT }] : []), ...stacked], open };
}

/** Reports a member without a column that must not be null. */
export function checkMembers(product: Product, input: MembersInput, graph: Graph, diagnostics: Diagnostics): void {
  const contract =
    input.contract ?? (input === product.source && !product.recipe.length ? product.contract : undefined);
  const shapes = input.members.map((id) => ({ id, ...contractShape(tableContract(graph.product(id))) }));
  for (const { name, nullable } of contract?.columns ?? []) {
    // A column that no member has is reported like any other missing column.
    if (nullable || !shapes.some(({ columns }) => findNamed(columns, name))) continue;
    for (const { id } of shapes.filter(({ columns, open }) => !open && !findNamed(columns, name))) {
      const remedy = `Add it to ${id}, or make it nullable in ${product.id}.`;
      diagnostics.report("contract-mismatch", input.at.get("products"), `${id} gives no column ${name}.`, remedy);
    }
  }
}
