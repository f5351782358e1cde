// Reports each product's health. The aspects are separate: valid data can be late, and an on-time release can be
// damaged.

import { flatMapAsync, mapAsync, someAsync } from "../base/async.js";
import { list } from "../base/words.js";
import type { LifecycleState } from "../governance/lifecycle.js";
import type { SlaStatus } from "../governance/sla.js";
import { followsDate, pinnedInputs } from "../graph/dependencies.js";
import { undelivered } from "../pipeline/deliver/deliver.js";
import { checkPorts, type PortCheck } from "../pipeline/deliver/port-checks.js";
import { currentSla } from "../pipeline/deliver/port-sla.js";
import { futureRelease } from "../pipeline/plan/future-release.js";
import { lifecycleWarnings } from "../pipeline/plan/lifecycle-warnings.js";
import { StaleDates } from "../pipeline/plan/stale-dates.js";
import { hasSameLogic } from "../pipeline/shared/definition-hash.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { type Selection, selectProducts } from "../pipeline/shared/selection.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import type { Product } from "../spec/definitions.js";
import { checkIntegrity, type Integrity } from "../store/integrity.js";
import { lifecycleState } from "../store/lifecycle.js";
import { PortRecords } from "../store/port-records.js";
import { releaseNumber } from "../store/rank.js";
import { tryRead } from "../store/record-file.js";
import type { ProductStatus, Validation } from "../store/records.js";
import type { Releases } from "../store/releases.js";
import { isChecked, type RunEntry } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { decidingRun } from "./deciding-run.js";

export interface ProductAnswers {
  id: string;
  /** The current release. */
  release: string | null;
  business_date: string | null;
  /**
   * The status of the last run, or of a failed publication that is not yet fixed. `running` can also be a killed run
   * that no command has closed yet.
   */
  execution: ProductStatus | "running" | "never_run" | "unknown";
  /** The result of the last run that checked the product. */
  validation: Validation;
  delivery: "published" | "partial" | "modified" | "missing" | "unpublished" | "no_ports" | "unknown";
  /** The worst among its ports, each for its latest due date. */
  sla: SlaStatus | "none" | "unknown";
  /** The integrity of the current release. */
  integrity: Integrity["status"] | "unreleased";
  dependencies: "ok" | "blocked" | "changed" | "none" | "unknown";
  /** The dates that were built from rows which have been corrected since. */
  stale_dates: string[];
  lifecycle: LifecycleState | "unknown";
  /** Each problem, with the command that fixes it. */
  notes: { problem: string; command?: string }[];
}

const SLA_WORST_FIRST: SlaStatus[] = ["missing", "stale", "late", "pending", "met", "not_due"];
const FAILED = ["blocked", "missing", "error"];

class StatusReader {
  readonly #latest = new Map<string, RunEntry | undefined>();
  readonly #stale: StaleDates;

  private constructor(
    readonly project: Project,
    readonly store: Store,
    private readonly running: string[],
  ) {
    this.#stale = new StaleDates(project.graph, store);
  }

  static async open(project: Project): Promise<StatusReader> {
    const store = storeOf(project.settings);
    const open = await mapAsync(await store.runs.openRuns(), ({ runId }) => tryRead(() => store.runs.find(runId)));
    const running = open.flatMap((run) => (run instanceof Error || run?.status !== "running" ? [] : run.selected));
    return new StatusReader(project, store, running);
  }

  async latest(id: string): Promise<RunEntry | undefined> {
    if (!this.#latest.has(id)) this.#latest.set(id, await decidingRun(this.store.runs, id));
    return this.#latest.get(id);
  }

  async addRuns(health: ProductAnswers): Promise<void> {
    const { id, notes } = health;
    const last = await this.latest(id);
    health.execution = this.running.includes(id) ? "running" : (last?.status ?? "never_run");
    health.validation = (await this.store.runs.latest(id, isChecked))?.validation ?? "unvalidated";
    if (last && (FAILED.includes(last.status) || (last.status === "skipped" && last.command === "publish"))) {
      notes.push({
        problem: `Its last ${last.command === "publish" ? "publication" : "run"}, for ${last.business_date}, ended as ${last.status}.`,
        command: `dataraft inspect --run ${last.run_id}`,
      });
    }
  }

  async addPorts(
    health: ProductAnswers,
    { id, ports }: Product,
    releases: Releases,
    checks: readonly PortCheck[],
  ): Promise<void> {
    const current = releases.current();
    const outstanding = await new PortRecords(releases).outstanding();
    const entries = new Set([...outstanding, ...(current ? [current] : [])]);
    let isPartial = false;
    for (const entry of entries) {
      const undeliveredPorts = (await undelivered(this.project.settings, releases, entry, ports)).map(
        (port) => port.id,
      );
      const command = outstanding.includes(entry)
        ? "dataraft retry"
        : `dataraft publish ${id} --business-date ${entry.businessDate}`;
      if (undeliveredPorts.length)
        health.notes.push({
          problem: `${entry.id}, for ${entry.businessDate}, has not been delivered to ${list(undeliveredPorts)}.`,
          command,
        });
      isPartial ||= undeliveredPorts.length > 0;
    }
    for (const { message, command, deliveredElsewhere, location } of checks) {
      if (message) health.notes.push({ problem: message, command });
      for (const { id: release, businessDate, deliveredDate } of deliveredElsewhere)
        health.notes.push({
          problem: `${location} does not have ${release}, for ${businessDate}: it was delivered to another location.`,
          command: `dataraft publish ${id} --business-date ${deliveredDate}`,
        });
      isPartial ||= deliveredElsewhere.length > 0;
    }
    const has = (wanted: PortCheck["status"]): boolean => checks.some(({ status }) => status === wanted);
    if (!ports.length || !current) health.delivery = ports.length ? "unpublished" : "no_ports";
    else if (has("modified") || has("missing")) health.delivery = has("modified") ? "modified" : "missing";
    else health.delivery = isPartial ? "partial" : has("unchecked") ? "unknown" : "published";

    const now = new Date();
    const future = await futureRelease(releases, this.project.settings.timezone, now);
    if (future) health.notes.push(future);
    const statuses = await flatMapAsync(ports, async ({ id: port, sla }) => {
      if (!sla || health.lifecycle === "retired") return [];
      const { status, deadline, date } = await currentSla(releases, port, sla, now);
      const command = outstanding.some((entry) => entry.businessDate === date)
        ? "dataraft retry"
        : `dataraft publish ${id} --business-date ${date}`;
      if (status === "missing")
        health.notes.push({
          problem: `${port} was due for ${date} by ${deadline}, and has not been delivered.`,
          command,
        });
      return status;
    });
    health.sla = SLA_WORST_FIRST.find((status) => statuses.includes(status)) ?? "none";
  }

  async addDependencies(health: ProductAnswers, releases: Releases): Promise<void> {
    const { graph } = this.project;
    const upstream = [...graph.needed([health.id])].filter((id) => id !== health.id);
    const manifest = health.release ? await tryRead(() => releases.manifest(health.release ?? "")) : undefined;
    const built = manifest instanceof Error ? [] : (manifest?.upstream ?? []);
    const changed = built.filter(
      ({ id, definition }) => !graph.find(id) || !hasSameLogic(graph.product(id).definition, definition),
    );
    if (changed.length)
      health.notes.push({
        problem: `${list(changed.map(({ id }) => id))} changed in the specs since ${health.release} was built.`,
      });
    health.notes.push(...(await lifecycleWarnings(this.store, graph, health.id)).map((problem) => ({ problem })));
    const read = manifest instanceof Error ? [] : (manifest?.inputs ?? []);
    const moved = pinnedInputs(graph.product(health.id)).filter((input) => {
      const used = read.find(({ name }) => name === input.name);
      const isFixed = used && "product" in used && !followsDate(input);
      return isFixed && releaseNumber(used.release ?? "") !== releaseNumber(input.release ?? "");
    });
    health.stale_dates = await this.#stale.of(health.id);
    if (health.stale_dates.length)
      health.notes.push({
        problem: `What it read for ${list(health.stale_dates)} has changed since.`,
        command: `dataraft backfill ${health.id} --stale`,
      });
    for (const { product } of moved) {
      const command = `dataraft publish ${health.id} --business-date ${health.business_date}`;
      health.notes.push({
        problem: `${health.release} was not built from the release of ${product} that it would read now.`,
        command,
      });
    }
    if (!graph.sources(health.id).length && !upstream.length) health.dependencies = "none";
    else if (await someAsync(upstream, async (id) => FAILED.includes((await this.latest(id))?.status ?? "")))
      health.dependencies = "blocked";
    else if (changed.length || moved.length || health.stale_dates.length) health.dependencies = "changed";
    else health.dependencies = (await someAsync(upstream, async (id) => !(await this.latest(id)))) ? "unknown" : "ok";
  }

  async read(product: Product, signal?: AbortSignal): Promise<ProductAnswers> {
    const { id } = product;
    const health: ProductAnswers = {
      id,
      release: null,
      business_date: null,
      execution: "unknown",
      validation: "unvalidated",
      delivery: "unknown",
      sla: "unknown",
      integrity: "unreleased",
      dependencies: "unknown",
      stale_dates: [],
      lifecycle: "unknown",
      notes: [],
    };
    const releases = await this.store.releases(id);
    const current = await tryRead(() => releases.current());
    if (current instanceof Error) health.integrity = "unreadable";
    else if (current) {
      const { status, message } = await checkIntegrity(releases, current, signal);
      Object.assign(health, { release: current.id, business_date: current.businessDate, integrity: status });
      if (message)
        health.notes.push({
          problem: `${current.id} is ${status}: ${message}.`,
          command: `dataraft publish ${id} --business-date ${current.deliveredDate}`,
        });
    }
    const entries = current && !(current instanceof Error) ? [current] : [];
    const checks = await checkPorts(this.project.settings, releases, product.ports, entries, { signal });
    const damage = await tryRead(async () => {
      await this.addRuns(health);
      health.lifecycle = await lifecycleState(releases);
      await this.addPorts(health, product, releases, checks);
      await this.addDependencies(health, releases);
    });
    if (damage) health.notes.push({ problem: damage.message, command: `dataraft verify ${id}` });
    return health;
  }
}

export async function status(
  project: Project,
  options: WorkOptions & Selection = {},
): Promise<{ products: ProductAnswers[] }> {
  const reader = await StatusReader.open(project);
  const products: ProductAnswers[] = [];
  for (const id of await selectProducts(project, options))
    products.push(await reader.read(project.graph.product(id), options.signal));
  return { products };
}
