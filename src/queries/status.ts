// Reports each product's health. The aspects are separate: valid data can be late, and an on-time release can be
// damaged.

import { filterAsync, flatMapAsync, mapAsync, someAsync } from "../base/async.js";
import { list } from "../base/words.js";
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
import { checkIntegrity } from "../store/integrity.js";
import { lifecycleState } from "../store/lifecycle.js";
import { PortRecords } from "../store/port-records.js";
import { releaseNumber } from "../store/rank.js";
import { tryRead } from "../store/record-file.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Releases } from "../store/releases.js";
import { isChecked, type RunEntry } from "../store/runs.js";
import type { Store } from "../store/store.js";
import type { ProductAnswers } from "./answers.js";
import { decidingRun } from "./deciding-run.js";
import { failureOf } from "./failure.js";
import { IncompleteDates } from "./incomplete-dates.js";
import { type TrustEvidence, trustOf } from "./trust.js";
import { unreleasedChanges } from "./unreleased-changes.js";

export type { ProductAnswers };

const SLA_WORST_FIRST: SlaStatus[] = ["missing", "stale", "late", "pending", "met", "not_due"];
const FAILED = ["blocked", "missing", "error"];

class StatusReader {
  readonly #latest = new Map<string, RunEntry | undefined>();
  readonly #reports = new Map<string, RunReport | undefined>();
  readonly #stale: StaleDates;
  readonly #incomplete: IncompleteDates;

  private constructor(
    readonly project: Project,
    readonly store: Store,
    private readonly running: string[],
  ) {
    this.#stale = new StaleDates(project.graph, store);
    this.#incomplete = new IncompleteDates(project.graph, store);
  }

  static async open(project: Project): Promise<StatusReader> {
    const store = storeOf(project.settings);
    const open = await mapAsync(await store.runs.openRuns(), ({ runId }) => tryRead(() => store.runs.find(runId)));
    const running = open.flatMap((run) => (run instanceof Error || run?.status !== "running" ? [] : run.selected));
    return new StatusReader(project, store, running);
  }

  /** Each is read once, because one failed run can cover every product. */
  async report(runId: string): Promise<RunReport | undefined> {
    if (!this.#reports.has(runId)) this.#reports.set(runId, await this.store.runs.find(runId));
    return this.#reports.get(runId);
  }

  async latest(id: string): Promise<RunEntry | undefined> {
    const runs = { of: (product: string) => this.store.runs.of(product), find: (run: string) => this.report(run) };
    if (!this.#latest.has(id)) this.#latest.set(id, await decidingRun(runs, id));
    return this.#latest.get(id);
  }

  async addRuns(health: ProductAnswers, evidence: TrustEvidence): Promise<void> {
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
    evidence.run = last;
    if (last && [...FAILED, "skipped"].includes(last.status))
      health.failure = failureOf(id, last, await this.report(last.run_id));
  }

  async addPorts(
    health: ProductAnswers,
    evidence: TrustEvidence,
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
    evidence.isInFuture = Boolean(future);
    const last = releases.list().at(-1);
    if (last && releases.withdrawals().has(last.id)) evidence.withdrawn = last.deliveredDate;
    const statuses = await flatMapAsync(ports, async ({ id: port, sla }) => {
      if (!sla || health.lifecycle === "retired") return [];
      const { status, deadline, date } = await currentSla(releases, port, sla, now);
      const command = outstanding.some((entry) => entry.businessDate === date)
        ? "dataraft retry"
        : `dataraft publish ${id} --business-date ${date}`;
      if (status === "missing") {
        evidence.overdue = date;
        health.notes.push({
          problem: `${port} was due for ${date} by ${deadline}, and has not been delivered.`,
          command,
        });
      }
      return status;
    });
    health.sla = SLA_WORST_FIRST.find((status) => statuses.includes(status)) ?? "none";
  }

  async addDependencies(health: ProductAnswers, evidence: TrustEvidence, releases: Releases): Promise<void> {
    const { graph } = this.project;
    const upstream = [...graph.needed([health.id])].filter((id) => id !== health.id);
    const found = health.release ? await tryRead(() => releases.manifest(health.release ?? "")) : undefined;
    const manifest = found instanceof Error ? undefined : found;
    const changed = (manifest?.upstream ?? []).filter(
      ({ id, definition }) => !graph.find(id) || !hasSameLogic(graph.product(id).definition, definition),
    );
    if (changed.length)
      health.notes.push({
        problem: `${list(changed.map(({ id }) => id))} changed in the specs since ${health.release} was built.`,
      });
    health.notes.push(...(await lifecycleWarnings(this.store, graph, health.id)).map((problem) => ({ problem })));
    const read = manifest?.inputs ?? [];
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
    evidence.incomplete = await this.#incomplete.of(health.id);
    for (const { date, members } of evidence.incomplete.filter(({ product }) => product === health.id))
      health.notes.push({
        problem: `${date} was published without ${list(members)}.`,
        command: `dataraft publish ${health.id} --business-date ${date}`,
      });
    for (const { product } of moved) {
      const command = `dataraft publish ${health.id} --business-date ${health.business_date}`;
      health.notes.push({
        problem: `${health.release} was not built from the release of ${product} that it would read now.`,
        command,
      });
    }
    const failed = await filterAsync(upstream, async (id) => FAILED.includes((await this.latest(id))?.status ?? ""));
    const released = health.integrity === "verified" && manifest?.definition;
    const ownChanges = released ? unreleasedChanges(released, graph.product(health.id).definition) : [];
    evidence.manifest = manifest;
    evidence.failedUpstream = failed;
    evidence.movedInputs = moved.map(({ product }) => product);
    evidence.hasUnreleasedChanges = changed.length > 0 || ownChanges.length > 0;
    if (!graph.sources(health.id).length && !upstream.length) health.dependencies = "none";
    else if (failed.length) health.dependencies = "blocked";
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
      trust: { level: "unknown", sentence: "" },
      failure: null,
      notes: [],
    };
    const evidence: TrustEvidence = {};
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
      await this.addRuns(health, evidence);
      health.lifecycle = await lifecycleState(releases);
      await this.addPorts(health, evidence, product, releases, checks);
      await this.addDependencies(health, evidence, releases);
    });
    if (damage) health.notes.push({ problem: damage.message, command: `dataraft verify ${id}` });
    return { ...health, trust: trustOf(health, { ...evidence, isDamaged: Boolean(damage) }) };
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
