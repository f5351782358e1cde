// Collects the facts that `dataraft inspect` shows about a product or one of its releases.

import { isDeepStrictEqual } from "node:util";
import { mapAsync } from "../base/async.js";
import { isOutstanding, isSuperseded, portsOf } from "../pipeline/deliver/deliver.js";
import { portSla } from "../pipeline/deliver/port-sla.js";
import { definitionHash } from "../pipeline/shared/definition-hash.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { type Reference, resolveReference } from "../pipeline/shared/reference.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import type { Definition } from "../spec/definitions.js";
import type { Settings } from "../spec/project-settings.js";
import { checkIntegrity, type Integrity } from "../store/integrity.js";
import { PortRecords } from "../store/port-records.js";
import type { ReleaseEntry } from "../store/rank.js";
import { tryRead } from "../store/record-file.js";
import type { InputEvidence } from "../store/records/evidence.js";
import type { Manifest } from "../store/records/manifest.js";
import type { PortReport, ProductReport, RunReport } from "../store/records/run-report.js";
import type { Releases, Withdrawal } from "../store/releases.js";

export interface Changes {
  /** The baseline: the highest-ranked earlier release on or before its date. */
  since: string;
  rows_before: number;
  /** Products whose definition differs. */
  definitions: string[];
  /** Products whose input data differs. */
  inputs: string[];
  columns_added: string[];
  columns_removed: string[];
}

export interface Inspection {
  product: string;
  /** The named release's definition, or the current spec's if no release is named. */
  definition: Definition | null;
  /** The run that made the named release, or the last run if no release is named. */
  run: (Omit<RunReport, "products"> & { product: ProductReport }) | null;
  /** Whether the current spec is the same as the definition that ran. */
  definition_unchanged: boolean | null;
  /** The named release, or else the current one. */
  release: string | null;
  current: boolean;
  withdrawn: Withdrawal | null;
  manifest: Manifest | null;
  ports: PortReport[];
  integrity: Integrity | null;
  changes: Changes | null;
  /** Errors that explain why a field above is unexpectedly null. */
  unknown: string[];
}

function changesSince(before: Manifest, after: Manifest): Changes {
  const parts = (manifest: Manifest): Manifest["upstream"] => [
    ...manifest.upstream,
    { ...manifest, id: manifest.product },
  ];
  const hashes = (inputs: InputEvidence[] = []): string[] =>
    inputs.flatMap((input) =>
      "files" in input
        ? input.files.map(({ sha256 }) => sha256)
        : (("table" in input ? input.snapshot : input.release) ?? []),
    );
  const pairs = parts(after).map((now) => ({ now, earlier: parts(before).find(({ id }) => id === now.id) }));
  const columnsOnlyIn = (a: Manifest, b: Manifest): string[] =>
    a.columns.flatMap(({ name }) => (b.columns.some((column) => column.name === name) ? [] : name));
  return {
    since: before.release,
    rows_before: before.rows,
    definitions: pairs.flatMap(({ now, earlier }) =>
      now.definition_sha256 === earlier?.definition_sha256 ? [] : now.id,
    ),
    inputs: pairs.flatMap(({ now, earlier }) =>
      isDeepStrictEqual(hashes(now.inputs), hashes(earlier?.inputs)) ? [] : now.id,
    ),
    columns_added: columnsOnlyIn(after, before),
    columns_removed: columnsOnlyIn(before, after),
  };
}

/** The current state of each port. */
async function currentPorts(settings: Settings, releases: Releases, entry: ReleaseEntry): Promise<PortReport[]> {
  const recorded = await new PortRecords(releases).ports(entry.id);
  return mapAsync(await portsOf(undefined, releases, entry.id), async (port) => {
    const { definition, ...report } = recorded.find(({ id }) => id === port.id) ?? {
      id: port.id,
      status: "not_attempted" as const,
      definition: port,
    };
    const status =
      isOutstanding(report) && (await isSuperseded(settings, releases, entry, port)) ? "superseded" : report.status;
    return {
      ...report,
      status,
      sla: port.sla && (await portSla(releases, port.id, port.sla, entry.businessDate, new Date())),
    };
  });
}

async function runOf({ id, store }: Reference, runId: string | undefined): Promise<Inspection["run"]> {
  if (!runId) return null;
  const { products, ...run } = await store.runs.read(runId);
  const product = products.find((report) => report.id === id);
  return product ? { ...run, product } : null;
}

export async function inspect(project: Project, text: string, { signal }: WorkOptions = {}): Promise<Inspection> {
  const reference = await resolveReference(project, text);
  const { id, product, store, releases, named } = reference;
  const unknown = new Set<string>();
  const readOrNull = async <T>(read: () => T | undefined | Promise<T | undefined>): Promise<T | null> => {
    const result = await tryRead(read);
    if (result instanceof Error) unknown.add(result.message);
    return result instanceof Error ? null : (result ?? null);
  };
  const current = await readOrNull(() => releases.current());
  const entry = named ?? current;
  const manifest = entry && (await readOrNull(() => releases.manifest(entry.id)));
  const run = await readOrNull(async () =>
    runOf(
      reference,
      named
        ? manifest?.run_id
        : (await store.runs.latest(id, ({ command }) => command === "run" || command === "publish"))?.run_id,
    ),
  );
  const baseline = entry && (await readOrNull(() => releases.baseline(entry)));
  const ran = named ? manifest?.definition_sha256 : run?.product.definition_sha256;
  return {
    product: id,
    definition: (named ? undefined : product?.definition) ?? manifest?.definition ?? null,
    run,
    definition_unchanged: product && ran ? definitionHash(product) === ran : null,
    release: entry?.id ?? null,
    current: entry !== null && entry === current,
    withdrawn: entry && (await readOrNull(() => releases.withdrawals().get(entry.id))),
    manifest,
    ports: (entry && (await readOrNull(() => currentPorts(project.settings, releases, entry)))) ?? [],
    integrity: entry && (await checkIntegrity(releases, entry, signal)),
    changes:
      manifest && baseline
        ? await readOrNull(async () => changesSince(await releases.manifest(baseline.id), manifest))
        : null,
    unknown: [...unknown],
  };
}

export async function inspectRun({ settings }: { settings: Settings }, runId: string): Promise<RunReport> {
  return storeOf(settings).runs.read(runId);
}
