import { assertPresent } from "../base/errors.js";
import { decidePolicies, type Project } from "../project/project.js";
import type { ProductReport } from "../store/records/run-report.js";
import { problemOrInterruption } from "./shared/context.js";
import type { WorkOptions } from "./shared/progress.js";
import { identityOf, productReport } from "./shared/report.js";
import type { BuildResult, ProductOutcome } from "./shared/results.js";

/** Collects the stages' results as they come, so that a run which is interrupted still reports how far it got. */
export class Outcomes {
  readonly #byProduct: Map<string, ProductOutcome>;

  constructor(
    selected: readonly ProductOutcome[],
    private readonly options: WorkOptions,
  ) {
    this.#byProduct = new Map(selected.map((outcome) => [outcome.product.id, outcome]));
  }

  get(id: string): ProductOutcome {
    return assertPresent(this.#byProduct.get(id));
  }

  add(id: string, results: Partial<ProductOutcome>): void {
    this.#byProduct.set(id, { ...this.get(id), ...results });
  }

  /**
   * Moves the product to the end, so that the report lists products in the order in which they were built.
   * A refused product has no new `build`, and keeps the result of an earlier one.
   */
  addBuild(project: Project, id: string, build: BuildResult | undefined): ProductReport {
    const known = this.#byProduct.get(id);
    const fresh = {
      product: identityOf(project.graph.product(id)),
      policies: decidePolicies(project, id, ["validate"]),
    };
    // A product that this run has already released is only built again for the products that read it.
    if (known?.commit) return productReport({ ...fresh, build });
    this.#byProduct.delete(id);
    this.#byProduct.set(id, { ...(known ?? fresh), build: build ?? known?.build });
    return productReport(this.get(id));
  }

  /** Runs the work of one product or one group. If that fails, the other products go on. */
  async attempt(ids: readonly string[], work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      for (const id of ids) this.add(id, { error: problemOrInterruption(this.options, error) });
    }
  }

  reports(): ProductReport[] {
    return [...this.#byProduct.values()].map(productReport);
  }
}
