// Compares a product's accepted rows with a test's expected rows, as typed values.

import { assertPresent } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { count, findNamed, list, number, suggest } from "../../base/words.js";
import { convert } from "../../compile/convert.js";
import { from, namesOf, orderClause, type StoredFlow } from "../../compile/flow.js";
import { Layers } from "../../compile/layers.js";
import { textOf } from "../../compile/render.js";
import type { Engine, Field } from "../../engines/engine.js";
import { fieldsOf } from "../../engines/materialise.js";
import { isMasked } from "../../governance/classification.js";
import { MASK } from "../../governance/mask.js";
import { ColumnLineage } from "../../graph/column-lineage.js";
import { inputsOf } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import type { InlineRows } from "../../spec/read-test.js";
import { columnTypeFor, TEXT } from "../../types/engine-types.js";
import type { Failure } from "./expectations.js";
import { diffRows, type Row, type RowChange } from "./row-diff.js";

/** With this many extra rows, a diff would be useless and would only fill memory. */
const MAX_EXTRA_ROWS = 10_000;
const MAX_SHOWN_ROWS = 20;

export interface Comparison {
  /** The real project, which still has the lineage behind the given inputs. */
  project: Project;
  product: Product;
  expected: InlineRows;
  reveal?: boolean;
}

/** Gives each value a single text form. A double has both 0 and -0. */
function canonicalText(value: string, type: string): string {
  return textOf(type === "DOUBLE" ? `case when ${value} = 0 then 0 else ${value} end` : value, type);
}

/** A value that does not fit its column's type stays as written, so it matches no actual value. */
async function expectedRows(
  engine: Engine,
  fields: Field[],
  { project, product, expected }: Comparison,
): Promise<Row[]> {
  if (!expected.values.length) return [];
  const layers = new Layers();
  const texts = fields.map(({ name, type }, index) => {
    const zone = findNamed(product.contract.columns, name)?.timezone ?? project.settings.timezone;
    const { value } = convert(`c${index}`, TEXT, columnTypeFor(type), { zone }, layers.chain());
    return `coalesce(${canonicalText(value, type)}, c${index})`;
  });
  const cell = (value: string | null): string => (value === null ? `cast(null as ${TEXT})` : literal(value));
  const rows = expected.values.map((row, position) => `(${position}, ${row.map(cell).join(", ")})`);
  const table = `(values ${rows.join(", ")}) as written(place, ${fields.map((_, index) => `c${index}`).join(", ")})`;
  return engine.select<Row>(`select ${texts.join(", ")} from ${layers.over(table)} order by place`);
}

/** A column inherits a classification even from a product that the test did not build. */
function inheritsMask(graph: Graph, id: string, column: string): boolean {
  const { values, unknown } = new ColumnLineage(graph).upstream({ product: id, column });
  const contractsOf = (owner: Product): Product["contract"][] => [
    owner.contract,
    ...inputsOf(owner).flatMap(({ contract }) => contract ?? []),
  ];
  const hasAny = (owner: string): boolean =>
    contractsOf(graph.product(owner)).some((contract) => contract.columns.some((other) => isMasked(contract, other)));
  return (
    values.some((ref) =>
      contractsOf(graph.product(ref.product)).some((contract) =>
        isMasked(contract, findNamed(contract.columns, ref.column)),
      ),
    ) || [...graph.upstream(unknown.map(({ product }) => product))].some(hasAny)
  );
}

function maskChange(change: RowChange, masked: readonly string[]): RowChange {
  const hide = (values: RowChange["actual"]): RowChange["actual"] =>
    values &&
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, value !== null && masked.includes(name) ? MASK : value]),
    );
  return { ...change, expected: hide(change.expected), actual: hide(change.actual) };
}

function summary(changes: readonly RowChange[]): string {
  if (changes[0]?.change === "moved") return "The rows are right, but not their order.";
  const counts = ["changed", "missing", "unexpected"].flatMap((kind) => {
    const found = changes.filter(({ change }) => change === kind).length;
    return found ? `${number(found)} ${kind}` : [];
  });
  return `The rows differ: ${list(counts)}.`;
}

export function countFailure(expected: number, actual: number): Failure[] {
  return expected === actual
    ? []
    : [{ expectation: "rows", message: `Expected ${count(expected, "row")}, but got ${number(actual)}.` }];
}

export async function compareRows(engine: Engine, flow: StoredFlow, comparison: Comparison): Promise<Failure[]> {
  const { project, product, expected, reveal } = comparison;
  const described = await fieldsOf(engine, flow);
  const absent = expected.columns.filter(({ name }) => !findNamed(described, name));
  if (absent.length)
    return absent.map(({ name }) => ({
      expectation: "rows",
      message: `The rows have no column ${name}. ${suggest(name, namesOf(flow))}`,
    }));
  if (flow.rows > expected.values.length + MAX_EXTRA_ROWS) return countFailure(expected.values.length, flow.rows);

  const fields = expected.values.length
    ? expected.columns.map(({ name }) => assertPresent(findNamed(described, name)))
    : described;
  const names = fields.map(({ name }) => name);
  const texts = fields.map(({ name, type }) => canonicalText(identifier(name), type));
  const actual = await engine.select<Row>(`select ${texts.join(", ")} from ${from(flow)}${orderClause(flow)}`);
  const key = product.contract.key.map((name) => fields.findIndex((field) => findNamed([field], name)));
  const isOrdered = flow.arranged && product.recipe.at(-1)?.kind === "arrange";
  const changes = diffRows(
    names,
    await expectedRows(engine, fields, comparison),
    actual,
    key.includes(-1) ? [] : key,
    isOrdered,
  );
  if (!changes.length) return [];
  const masked = reveal
    ? []
    : names.filter((name) => findNamed(flow.columns, name)?.masked || inheritsMask(project.graph, product.id, name));
  const shown = changes.slice(0, MAX_SHOWN_ROWS).map((change) => maskChange(change, masked));
  return [
    { expectation: "rows", message: summary(changes), diff: { columns: names, total: changes.length, rows: shown } },
  ];
}
