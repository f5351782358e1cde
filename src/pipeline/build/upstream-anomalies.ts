// Remembers the anomalies of a run's products, so that one is reported only at the first product that shows it.
import { foldName } from "../../base/words.js";
import { anomalyCheckName, type Comparison } from "../../governance/anomalies.js";
import type { ColumnLineage } from "../../graph/column-lineage.js";
import { inputsCalled, pinnedInputs } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { Build } from "./context.js";

export class UpstreamAnomalies {
  /** By product and check: whether the anomaly is large enough to explain a gross one. */
  readonly #found = new Map<string, boolean>();

  constructor(
    private readonly graph: Graph,
    private readonly lineage: ColumnLineage,
  ) {}

  #add(product: string, check: string, isLarge: boolean): void {
    const key = foldName(`${product}.${check}`);
    this.#found.set(key, isLarge || Boolean(this.#found.get(key)));
  }

  add(product: string, anomalies: readonly Comparison[]): void {
    for (const { column, verdict } of anomalies) this.#add(product, anomalyCheckName(column), verdict !== "unusual");
  }

  /** Members that are left out explain any change in the number of rows. */
  addIncomplete(product: string): void {
    this.#add(product, anomalyCheckName(undefined), true);
  }

  /** Adds the anomalies of pinned releases that are new to the product since the date. */
  async addPinned({ context, product, sources }: Build, since: string): Promise<void> {
    for (const input of pinnedInputs(product)) {
      const { manifest } = await sources.stored.open(context, input.product, input);
      if (manifest.delivered_date <= since) continue;
      for (const { name, status, action, accepted } of manifest.checks)
        if (status === "warning") this.#add(manifest.product, name, Boolean(accepted) || action === "warn");
      if (manifest.checks.some(({ name, failed }) => name === "members" && failed))
        this.addIncomplete(manifest.product);
      for (const name of manifest.statistics?.inherited ?? []) this.#add(manifest.product, name, true);
    }
  }

  /** The upstream products whose number of rows can change this product's. A lookup that drops no row cannot. */
  #rowSources(id: string): string[] {
    const found = new Set([id]);
    for (const next of found) {
      const product = this.graph.product(next);
      const lookedUp = product.recipe.flatMap((step) => {
        if (step.kind !== "lookup" || step.unmatched === "drop" || step.unmatched === "quarantine") return [];
        const [input] = inputsCalled(product, step.from.name);
        return input === product.source ? [] : foldName(input?.kind === "product" ? input.product : step.from.name);
      });
      for (const source of this.graph.sources(next)) if (!lookedUp.includes(foldName(source))) found.add(source);
    }
    return [...found].slice(1);
  }

  /** Whether the statistic depends on rows or columns that already had an anomaly. */
  explains(id: string, { column, verdict }: Comparison): boolean {
    if (!this.#found.size) return false;
    const has = (product: string, name?: string): boolean => {
      const isLarge = this.#found.get(foldName(`${product}.${anomalyCheckName(name)}`));
      return product !== id && (verdict === "gross" ? isLarge === true : isLarge !== undefined);
    };
    // Whatever decides which rows a product has steers each of its columns, so any one of them shows it.
    const start = column ?? this.graph.product(id).contract.columns[0]?.name ?? "";
    const { values, steering } = this.lineage.upstream({ product: id, column: start });
    const sources = column === undefined ? steering : [...values, ...steering];
    const isFromOwnFiles = column !== undefined && values.length > 0 && values.every(({ product }) => product === id);
    return (
      sources.some(({ product, column: name, input }) => !input && (has(product, name) || has(product))) ||
      (!isFromOwnFiles && this.#rowSources(id).some((product) => has(product)))
    );
  }
}
