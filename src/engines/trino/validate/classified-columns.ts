// Finds, from the specs alone, every column of an input or a product that may hold classified values.
import { assertPresent } from "../../../base/errors.js";
import { findNamed, foldName } from "../../../base/words.js";
import { isMasked } from "../../../governance/classification.js";
import { ColumnLineage } from "../../../graph/column-lineage.js";
import { inputsOf, sqlOf } from "../../../graph/dependencies.js";
import type { Graph } from "../../../graph/graph.js";
import { traceRecipe } from "../../../graph/recipe-lineage.js";
import { traceExpression, traceQuery } from "../../../graph/sql-lineage.js";
import { type ColumnRef, keyOf, startingTable, type TracedTable, traceIn } from "../../../graph/trace.js";
import type { Contract, Input, Product, Sql } from "../../../spec/definitions.js";
import { RESERVED_PREFIX } from "../../../spec/names.js";
import type { Tree } from "../../../sql/tree.js";

/** A column name that means any column of the table. */
const ANY = "*";

type Table = Omit<ColumnRef, "column">;

export interface Finding {
  ref: ColumnRef;
  /** The column whose classification applies, as `product.column`. */
  cause: string;
  /** False if only the data shows whether the table has this column. */
  isCertain: boolean;
  /** Lineage was lost in SQL that takes columns by position. */
  isUntraced?: boolean;
}

/** Whether an input's rows are read on this machine, and not in the cluster. */
export function isLocal(input: Input): boolean {
  return input.kind === "data" && input.from.name !== "trino";
}

/** Whether the SQL takes columns without naming them, as a UNION of `select *` does. */
function losesLineage({ form, facts }: Sql): boolean {
  const tree = facts?.tree as Tree;
  const tables = (product: string): TracedTable => startingTable([ANY], true, { product });
  const result = form === "query" ? traceQuery(tree, tables) : undefined;
  const traces = result
    ? [...result.columns.map(({ trace }) => trace), ...result.others.map((traceOf) => traceOf(""))]
    : [traceExpression(tree, tables)];
  return traces.some(({ unknown, values }) => unknown && (!values.length || values.some((ref) => ref.column === ANY)));
}

export class ClassifiedColumns {
  readonly #found = new Map<string, Finding>();
  readonly #lineage: ColumnLineage;

  /** A run knows more than the specs: `seen` lists this input's columns, and `isAbsent` tells which ones others lack. */
  constructor(
    private readonly graph: Graph,
    private readonly seen: readonly string[] = [],
    private readonly isAbsent: (ref: ColumnRef) => boolean = () => false,
  ) {
    this.#lineage = new ColumnLineage(graph);
    const products = graph.ids().map((id) => graph.product(id));
    for (const product of products) this.#addDeclared(product);
    if (!this.#found.size) return;
    // All are found before any is added, so that the order of the products does not matter.
    const matched = products.flatMap((product) => [...this.#sameNamedColumns(product), ...this.#joinKeys(product)]);
    for (const finding of matched) if (!this.#isDeclaredOpen(finding.ref)) this.#add(finding);
  }

  /** Why the input holds classified values, if it does. */
  inInput(product: Product, input: Input): Finding | undefined {
    const table = assertPresent(this.#tablesOf(product, input)[0]);
    const seen = new Set((this.seen.length ? [...this.seen, ANY] : []).map((column) => keyOf({ ...table, column })));
    return [...this.#found.values()].find(
      ({ ref, isCertain }) =>
        ref.product === table.product && ref.input === table.input && (isCertain || seen.has(keyOf(ref))),
    );
  }

  /** The classified column that this one is, becomes, or is computed from. */
  causeOf(ref: ColumnRef): string | undefined {
    return [ref, { ...ref, column: ANY }, ...this.#lineage.upstream(ref).values]
      .map((each) => this.#found.get(keyOf(each))?.cause)
      .find(Boolean);
  }

  #tablesOf({ id }: Product, input: Input): Table[] {
    if (input.kind === "data") return [{ product: id, input: input.name }];
    const ids = input.kind === "members" ? input.members : [input.product];
    return ids.map((other) => ({ product: this.graph.product(other).id }));
  }

  #inputOf({ product, input }: Table): Input | undefined {
    return inputsOf(this.graph.product(product)).find(({ name }) => name === input);
  }

  #contractsOf(product: Product): [Contract, Table][] {
    const ofInputs = inputsOf(product).flatMap((input): [Contract, Table][] =>
      this.#tablesOf(product, input).flatMap((table): [Contract, Table][] =>
        input.contract ? [[input.contract, table]] : [],
      ),
    );
    return [[product.contract, { product: product.id }], ...ofInputs];
  }

  #contractOf(table: Table): Contract | undefined {
    return table.input ? this.#inputOf(table)?.contract : this.graph.product(table.product).contract;
  }

  #isListed(ref: ColumnRef): boolean {
    const input = this.#inputOf(ref);
    const columns = [...(this.#contractOf(ref)?.columns ?? []), ...(input?.kind === "data" ? input.columns : [])];
    return Boolean(findNamed<{ name: string }>(columns, ref.column));
  }

  /** Whether the column's own contract classifies it as public or internal. */
  #isDeclaredOpen(ref: ColumnRef): boolean {
    const contract = this.#contractOf(ref);
    const column = findNamed(contract?.columns ?? [], ref.column);
    return Boolean(contract && (column?.classification ?? contract.classification) && !isMasked(contract, column));
  }

  #addDeclared(product: Product): void {
    for (const [contract, table] of this.#contractsOf(product)) {
      const extra = contract.allowExtra && isMasked(contract) ? this.#extraNames(product) : [];
      for (const column of [...contract.columns.map(({ name }) => name), ...extra]) {
        const declared = findNamed(contract.columns, column);
        // An extra column's name is not shown: in a file without a header, it is a value.
        const cause = `${product.id}.${declared?.name ?? ANY}`;
        if (isMasked(contract, declared)) this.#add({ ref: { ...table, column }, cause, isCertain: false });
      }
    }
  }

  /** The names that columns outside a contract can have. */
  #extraNames({ id }: Product): string[] {
    const tables = [...this.graph.upstream([id])].map((each) => traceRecipe(this.graph, this.graph.product(each)));
    return [...this.seen, ...tables.flatMap(({ columns }) => columns.map(({ name }) => name))];
  }

  /** Adds a column, and every column that its values come from. */
  #add(given: Finding): void {
    const { ref } = given;
    const finding = { ...given, isCertain: given.isCertain || this.#isListed(ref) };
    const known = this.#found.get(keyOf(ref));
    if (known && (known.isCertain || !finding.isCertain)) return;
    this.#found.set(keyOf(ref), finding);
    const trace = this.#lineage.direct(ref);
    if (!trace) return;
    const product = this.graph.product(ref.product);
    for (const source of trace.values)
      this.#add({ ...finding, ref: source, isCertain: finding.isCertain && this.#mustHave(source, trace.values) });
    const steps = sqlOf({ ...product, rules: [] });
    if (ref.column !== ANY && !(trace.unknown && steps.some(losesLineage))) return;
    const parents = this.graph.parents(product.id).map((id) => ({ product: id }));
    for (const table of [...inputsOf(product).flatMap((input) => this.#tablesOf(product, input)), ...parents])
      this.#add({ ...finding, ref: { ...table, column: ANY }, isUntraced: true });
  }

  /** Several tables may have a column that no spec lists. If all of them are local, only the first is reported. */
  #mustHave(ref: ColumnRef, sources: readonly ColumnRef[]): boolean {
    const candidates = sources.filter(
      (other) => foldName(other.column) === foldName(ref.column) && (this.#isListed(other) || !this.isAbsent(other)),
    );
    const isLocalColumn = (candidate: ColumnRef): boolean => {
      const input = this.#inputOf(candidate);
      return Boolean(input && isLocal(input));
    };
    return candidates[0] === ref && (candidates.length === 1 || candidates.every(isLocalColumn));
  }

  /** An input's column that has a classified column's name is sent too, even if the recipe never reads it. */
  #sameNamedColumns(product: Product): Finding[] {
    const classified = this.#contractsOf(product).flatMap(([contract]) =>
      contract.columns.filter((column) => isMasked(contract, column)),
    );
    return inputsOf(product)
      .filter(({ kind }) => kind === "data")
      .flatMap((input) =>
        classified.map(({ name: column }) => ({
          ref: { product: product.id, input: input.name, column },
          cause: `${product.id}.${column}`,
          isCertain: false,
        })),
      );
  }

  /** Both sides of a lookup's key, or of a reference, hold the same values. */
  #joinKeys(product: Product): Finding[] {
    const ofLookups = product.recipe.flatMap((step, index) => {
      if (step.kind !== "lookup") return [];
      return step.by.map(({ ours, theirs }) => {
        const key = { ...theirs, name: `${RESERVED_PREFIX}key` };
        const recipe = [...product.recipe.slice(0, index), { ...step, columns: [{ to: key, from: theirs }] }];
        const joined = traceRecipe(this.graph, { ...product, recipe });
        return [ours, key].map(({ name }) => traceIn(joined, name)?.values ?? []);
      });
    });
    const ofReferences = this.#contractsOf(product).flatMap(([{ columns }, table]) =>
      columns.flatMap(({ name, references }) => {
        const target = references && this.graph.find(references.product);
        return target ? [[[{ ...table, column: name }], [{ product: target.id, column: references.column }]]] : [];
      }),
    );
    return [...ofLookups, ...ofReferences].flatMap((sides: ColumnRef[][]) =>
      sides.flatMap((side, index) => {
        const cause = sides[1 - index]?.map((ref) => this.causeOf(ref)).find(Boolean);
        return cause ? side.map((ref) => ({ ref, cause, isCertain: this.#mustHave(ref, side) })) : [];
      }),
    );
  }
}
