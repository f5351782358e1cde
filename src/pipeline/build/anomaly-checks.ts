// Measures each product's delivery, and runs the checks `anomaly:rows` and `anomaly:<column>`.
import { byName, foldName, shellWord } from "../../base/words.js";
import type { StoredFlow } from "../../compile/flow.js";
import { engineOf } from "../../engines/engines.js";
import { measure } from "../../engines/statistics.js";
import { anomalyCheckName, type Comparison, changedStatistics, findAnomalies } from "../../governance/anomalies.js";
import { describeAnomaly } from "../../governance/anomaly-messages.js";
import { isMasked } from "../../governance/classification.js";
import type { Statistics } from "../../governance/statistics.js";
import { ColumnLineage } from "../../graph/column-lineage.js";
import type { Graph } from "../../graph/graph.js";
import { keyOf } from "../../graph/trace.js";
import type { AnomalyMode } from "../../spec/definitions.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { RunContext } from "../shared/context.js";
import type { Build } from "./context.js";
import { tableResult } from "./results.js";
import { StatisticsHistory } from "./statistics-history.js";
import { UpstreamAnomalies } from "./upstream-anomalies.js";

/** `keep` also measures a delivery that has too little history to be checked, because its release will store that. */
export type StatisticsUse = "check" | "keep";

/** One statistic is described, since the others usually follow from it. */
function resultOf(column: string | undefined, anomalies: readonly Comparison[], mode: AnomalyMode): CheckResult {
  const name = anomalyCheckName(column);
  const gross = anomalies.find(({ verdict }) => verdict === "gross");
  const shown = gross ?? anomalies.find(({ verdict }) => verdict === "unusual");
  if (!shown) return tableResult(name, [], "");
  const blocks = gross && mode === "block";
  const remedy = blocks
    ? `Check the delivery. If the change is real, publish with --accept ${shellWord(name)} --reason TEXT.`
    : "Check the delivery. If the change is real and lasts, it becomes the usual within a few deliveries.";
  return {
    ...tableResult(name, [describeAnomaly(shown)], remedy),
    status: blocks ? "failed" : "warning",
    ...(mode === "warn" && { action: mode }),
    ...(column !== undefined && { columns: [column] }),
  };
}

export class AnomalyChecks {
  readonly #history: StatisticsHistory;
  readonly #lineage: ColumnLineage;
  readonly #upstream: UpstreamAnomalies;
  readonly #statistics = new Map<string, Statistics>();
  #classified?: Set<string>;

  constructor(
    private readonly context: RunContext,
    private readonly graph: Graph,
    targets: readonly string[],
    private readonly use: StatisticsUse,
  ) {
    this.#history = new StatisticsHistory(context.store, graph, targets);
    this.#lineage = new ColumnLineage(graph);
    this.#upstream = new UpstreamAnomalies(graph, this.#lineage);
  }

  statisticsOf(id: string): Statistics | undefined {
    return this.#statistics.get(id);
  }

  /** A column that only a consumer classifies holds the same values upstream. */
  #classifiedColumns(): Set<string> {
    this.#classified ??= new Set(
      this.graph.ids().flatMap((id) => {
        const { contract } = this.graph.product(id);
        const masked = this.graph.sources(id).length ? contract.columns.filter((one) => isMasked(contract, one)) : [];
        return masked.flatMap(({ name }) => this.#lineage.upstream({ product: id, column: name }).values.map(keyOf));
      }),
    );
    return this.#classified;
  }

  #isClassifiedDownstream(product: string, column: string): boolean {
    return this.graph.children(product).length > 0 && this.#classifiedColumns().has(keyOf({ product, column }));
  }

  /** What decides a product's statistics, besides its rows and its own spec. */
  readonly measuring = (): unknown => [this.context.settings.anomalies, [...this.#classifiedColumns()].sort()];

  /** `flow` is the business date's delivery, which has passed the product's other checks. It may be `measured`. */
  async run(build: Build, flow: StoredFlow, measured?: Statistics): Promise<void> {
    const { product, checker } = build;
    const { id, contract } = product;
    // Without some members, the rows cannot be compared with other dates. Each member has had its own checks.
    if (build.sources.leftOut.has(id)) return this.#upstream.addIncomplete(id);
    const { businessDate: date, settings } = this.context;
    const declared = byName(contract.columns);
    const modeOf = (column?: string): AnomalyMode =>
      (column && declared.get(foldName(column))?.anomalies) ||
      (product.definition.anomalies ?? settings.anomalies ?? "block");
    // A key only identifies rows, so its values may advance or jump in any way.
    const columns = flow.columns.filter(({ name }) => modeOf(name) !== "off" && !contract.key.includes(name));
    const checked = [undefined, ...columns.map(({ name }) => name)].filter((name) => modeOf(name) !== "off");
    if (!checked.length) return;
    const history = await this.#history.of(id, date);
    if (!history && this.use === "check") return;

    const statistics = measured
      ? { ...measured }
      : await measure(
          engineOf(this.context, flow),
          flow,
          columns.map(({ name, masked }) => ({ name, masked: masked || this.#isClassifiedDownstream(id, name) })),
        );
    this.#statistics.set(id, statistics);
    if (!history) return;
    const today = { date, statistics };
    const deliveries = changedStatistics(today, history.references).length ? await history.whole() : [];
    const anomalies = findAnomalies(today, deliveries).filter(({ column }) => modeOf(column) !== "off");
    if (anomalies.length)
      await this.#upstream.addPinned(build, deliveries.findLast((delivery) => delivery.date < date)?.date ?? "");
    // A release that replaces an accepted one must keep that acceptance for later dates.
    const isReplacement = deliveries.at(-1)?.date === date;
    const inherited = anomalies.filter(
      (anomaly) => (isReplacement && anomaly.verdict === "accepted") || this.#upstream.explains(id, anomaly),
    );
    this.#upstream.add(id, anomalies);
    if (inherited.length) statistics.inherited = [...new Set(inherited.map(({ column }) => anomalyCheckName(column)))];
    for (const column of checked) {
      const own = anomalies.filter((anomaly) => anomaly.column === column && !inherited.includes(anomaly));
      // An empty delivery gets here only if its contract allows that.
      checker.record(resultOf(column, own, flow.rows ? modeOf(column) : "warn"));
    }
  }
}
