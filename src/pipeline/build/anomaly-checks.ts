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
import type { AnomalyMode, Product } from "../../spec/definitions.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { RunContext } from "../shared/context.js";
import type { Build } from "./context.js";
import { tableResult } from "./results.js";
import { type History, StatisticsHistory } from "./statistics-history.js";
import { UpstreamAnomalies } from "./upstream-anomalies.js";

/** `keep` also measures a delivery that has too little history to be checked, because its release will store that. */
export type StatisticsUse = "check" | "keep";

interface Scope {
  columns: { name: string; masked: boolean }[];
  /** The column of each check. The check of the number of rows has none. */
  checked: (string | undefined)[];
  history?: History;
}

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
  readonly #early = new Map<string, Statistics | undefined>();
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

  /** The mode of a column's check. Without a column, that of the check of the number of rows. */
  #modesOf({ contract, definition }: Product): (column?: string) => AnomalyMode {
    const declared = byName(contract.columns);
    return (column) =>
      (column && declared.get(foldName(column))?.anomalies) ||
      (definition.anomalies ?? this.context.settings.anomalies ?? "block");
  }

  /** Undefined if the delivery is not measured. */
  async #scopeOf({ product, sources }: Build, flow: StoredFlow): Promise<Scope | undefined> {
    const { id, contract } = product;
    const modeOf = this.#modesOf(product);
    // A key only identifies rows, so its values may advance or jump in any way.
    const columns = flow.columns
      .filter(({ name }) => modeOf(name) !== "off" && !contract.key.includes(name))
      .map(({ name, masked }) => ({ name, masked: masked || this.#isClassifiedDownstream(id, name) }));
    const checked = [undefined, ...columns.map(({ name }) => name)].filter((name) => modeOf(name) !== "off");
    if (!checked.length || sources.leftOut.has(id)) return undefined;
    const history = await this.#history.of(id, this.context.businessDate);
    return history || this.use === "keep" ? { columns, checked, history } : undefined;
  }

  /** Measures a delivery while it is checked, when a core is often idle. If that fails, `run` tries again. */
  async measureEarly(build: Build, flow: StoredFlow): Promise<void> {
    const engine = engineOf(this.context, flow);
    const measuring = async (): Promise<Statistics | undefined> => {
      const scope = engine.capabilities.isEmbedded && !build.checker.blocked && (await this.#scopeOf(build, flow));
      return scope ? measure(engine, flow, scope.columns) : undefined;
    };
    this.#early.set(build.product.id, await measuring().catch(() => undefined));
  }

  /** `flow` is the business date's delivery, which has passed the product's other checks. It may be `measured`. */
  async run(build: Build, flow: StoredFlow, measured = this.#early.get(build.product.id)): Promise<void> {
    const { product, checker } = build;
    const { id } = product;
    // Without some members, the rows cannot be compared with other dates. Each member has had its own checks.
    if (build.sources.leftOut.has(id)) return this.#upstream.addIncomplete(id);
    const scope = await this.#scopeOf(build, flow);
    if (!scope) return;
    const { columns, checked, history } = scope;
    const statistics = measured ? { ...measured } : await measure(engineOf(this.context, flow), flow, columns);
    this.#statistics.set(id, statistics);
    if (!history) return;
    const [date, modeOf] = [this.context.businessDate, this.#modesOf(product)];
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
