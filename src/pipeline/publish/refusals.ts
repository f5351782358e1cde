import type { ProductReport } from "../../store/records/run-report.js";
import type { Outcomes } from "../outcomes.js";
import { notBuilt, productReport } from "../shared/report.js";

/** The selected products that will not be released. */
export class Refusals {
  /** For each of them, the products that caused this. */
  readonly causes = new Map<string, readonly string[]>();

  constructor(private readonly outcomes: Outcomes) {}

  has(id: string): boolean {
    return this.causes.has(id);
  }

  /** Adds those of the products that have failed. */
  addIf(ids: readonly string[], hasFailed: (report: ProductReport) => unknown): void {
    for (const id of ids) {
      const report = productReport(this.outcomes.get(id));
      if (hasFailed(report)) this.causes.set(id, report.status === "skipped" ? report.blocked_by : [id]);
    }
  }

  /** If one of `needed` is not released, neither are these products. Returns whether that is so. */
  skipWithout(ids: readonly string[], needed: readonly string[]): boolean {
    const blocked_by = [...new Set(needed.flatMap((id) => this.causes.get(id) ?? []))].sort();
    for (const id of blocked_by.length ? ids.filter((other) => !this.has(other)) : []) {
      const { build = notBuilt("skipped"), plan } = this.outcomes.get(id);
      this.outcomes.add(id, {
        build: { ...build, status: "skipped", blocked_by },
        plan: plan && { ...plan, cached: undefined },
      });
      this.causes.set(id, blocked_by);
    }
    return blocked_by.length > 0;
  }
}
