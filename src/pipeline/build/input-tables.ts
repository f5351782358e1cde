// A product's inputs after they are read. A product id in SQL, steps and references then means that input.
import { findNamed, foldName } from "../../base/words.js";
import { referenceCheck } from "../../compile/column-checks.js";
import type { StoredFlow } from "../../compile/flow.js";
import { fieldsOf } from "../../engines/materialise.js";
import {
  FOOTER,
  footerMentions,
  inputsReferencedAs,
  referringColumns,
  tableNamesOf,
  tablesReadBy,
} from "../../graph/dependencies.js";
import type { Input } from "../../spec/definitions.js";
import { typeName } from "../../types/column-type.js";
import { areCompatible, engineType } from "../../types/engine-types.js";
import type { CheckScope } from "./check-runner.js";
import type { Build } from "./context.js";
import { readInput } from "./inputs.js";
import { tableResult } from "./results.js";

export class InputTables {
  readonly #rows = new Map<Input, StoredFlow>();
  /** The ids in `references` that mean an input. */
  readonly #referenced = new Map<string, Input>();
  /** The rows of those inputs, once they are known to have the referenced columns. */
  readonly #targets = new Map<string, StoredFlow>();

  constructor(private readonly build: Build) {
    for (const { references } of referringColumns(build.product)) {
      const [input] = inputsReferencedAs(build.product, references.product);
      if (input) this.#referenced.set(references.product, input);
    }
  }

  get(input: Input): StoredFlow | undefined {
    return this.#rows.get(input);
  }

  /** The build for `references` checks. A check against an input that is not read yet is deferred. */
  forChecks(reading?: Input): Build {
    const { accepted } = this.build;
    // An input that is not pinned takes its rows from here.
    const live =
      reading?.kind === "members"
        ? reading.members
        : reading?.kind === "product" && !reading.release
          ? [reading.product]
          : [];
    const products = [...accepted].filter(([id]) => !this.#referenced.has(id) || live.includes(id));
    return { ...this.build, accepted: new Map([...this.#targets, ...products]) };
  }

  async read(input: Input, scope: CheckScope): Promise<void> {
    const { product, tables } = this.build;
    // The input's rules need another input, which has failed.
    const footers = footerMentions(product).map(({ mention }) => mention);
    if (tablesReadBy(input.contract).some((table) => !tables.has(foldName(table.name)) && !footers.includes(table)))
      return;
    const footerOfSource = product.source.kind !== "none" && this.#rows.has(product.source) && tables.get(FOOTER);
    const flow = await readInput(this.forChecks(input), input, scope);
    // The input's contract has read its own footer. The product's rules read that of the source.
    if (footerOfSource) tables.set(FOOTER, footerOfSource);
    if (!flow) return;
    this.#rows.set(input, flow);
    for (const name of tableNamesOf(product, input)) tables.set(name, flow);
    for (const [id, meant] of this.#referenced)
      if (meant === input && (await this.#hasReferencedColumns(id, flow))) this.#targets.set(id, flow);
  }

  /** Validation knows only today's contract, and an older release may have other columns. */
  async #hasReferencedColumns(id: string, flow: StoredFlow): Promise<boolean> {
    const { engine, product, checker } = this.build;
    const fields = await fieldsOf(engine, flow);
    const problems = referringColumns(product).flatMap(({ name, type, references }) => {
      const theirs = findNamed(fields, references.column);
      if (references.product !== id || (theirs && areCompatible(theirs.type, engineType(type)))) return [];
      return `${name} refers to ${id}.${references.column}, but that input has no such ${typeName(type)} column.`;
    });
    if (problems.length)
      checker.record(tableResult("schema", problems, "Pin a release that has the column, or remove references."));
    return !problems.length;
  }

  /** Runs the deferred reference checks between inputs. Returns false if a referenced input cannot be used. */
  async checkReferences(): Promise<boolean> {
    const { deferred, checker } = this.build;
    for (const entry of deferred.splice(0)) {
      const { flow, column, scope } = entry;
      const id = column.references?.product ?? "";
      const target = this.#targets.get(id);
      if (target) await checker.run(flow, [referenceCheck(flow, column, target)], scope);
      else if (!this.#referenced.has(id)) deferred.push(entry);
    }
    return this.#targets.size === this.#referenced.size;
  }
}
