// The catalog events of a run that has ended.

import type { CatalogEvent, CatalogProduct } from "../../adapters/catalog.js";
import { flatMapAsync } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import { sha256 } from "../../base/hash.js";
import { list } from "../../base/words.js";
import type { Settings } from "../../spec/project-settings.js";
import { recordedPorts } from "../../store/port-records.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { ProductReport, RunReport } from "../../store/records/run-report.js";
import type { Store } from "../../store/store.js";
import { Describer, placeOf } from "./describe.js";
import type { RunDetails } from "./notification.js";
import { shouldNotify } from "./should-notify.js";

type Completion = Pick<Extract<CatalogEvent, { type: "complete" }>, "type" | "release" | "outputs">;

/** A UUID of version 7: the run's start time, then bits derived from the run and the product. */
function uuidOf({ run_id, started_at }: RunReport, product: string): string {
  const hash = sha256(`${run_id} ${product}`);
  const digits = `${Date.parse(started_at).toString(16).padStart(12, "0")}7${hash.slice(0, 3)}8${hash.slice(3, 18)}`;
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** Uses only the record's messages, which contain no data values. */
function causesOf({ id, error, policies, checks, ports }: ProductReport): string[] {
  const failed = checks.filter(({ status }) => status === "failed" || status === "error").map(({ name }) => name);
  return [
    error?.message ?? [],
    policies.flatMap((policy) => (policy.decision === "block" ? `The policy ${policy.id} blocks ${id}.` : [])),
    failed.length ? `${id} failed ${list(failed)}.` : [],
    ports.flatMap((port) =>
      port.status === "failed" ? `The port ${port.id} failed. ${port.error?.message ?? ""}` : [],
    ),
  ].flat();
}

function messageOf(run: RunReport, product: ProductReport): string {
  const { id, status, blocked_by } = product;
  const causes = run.products.filter((other) => other === product || blocked_by.includes(other.id));
  const head = status === "skipped" ? `${id} was skipped: it needs ${list(blocked_by)}.` : `${id} ended as ${status}.`;
  return [head, ...causes.flatMap(causesOf), run.error?.message ?? []].flat().join(" ");
}

async function completionOf(settings: Settings, store: Store, manifest: Manifest): Promise<Completion> {
  const { product, release, rows, files, business_date: businessDate } = manifest;
  const ports = await recordedPorts(store.product(product), release);
  return {
    type: "complete",
    release: { id: release, rows, bytes: files.reduce((sum, { bytes }) => sum + bytes, 0), files: files.length },
    outputs: ports.flatMap(({ id, status, definition: { target } }) =>
      target && status === "published"
        ? { port: id, ...placeOf(settings, "target", target, { businessDate, release }) }
        : [],
    ),
  };
}

function unchecked(product: CatalogProduct): CatalogProduct {
  return { ...product, checks: [] };
}

export async function eventsOf(
  settings: Settings,
  store: Store,
  run: RunReport,
  details: RunDetails,
): Promise<CatalogEvent[]> {
  const { run_id, command, business_date, started_at, finished_at } = run;
  if (command === "run") return [];
  // In build order, so that a catalog knows a product before those that read it.
  return flatMapAsync(run.selected, async (id): Promise<CatalogEvent[]> => {
    const report = assertPresent(run.products.find((product) => product.id === id));
    if (!(await shouldNotify(store, run, report))) return [];
    const { status, release } = report;
    const stored = release ? await tryRead(() => store.product(id).manifest(release)) : undefined;
    const manifest = stored instanceof Error ? undefined : stored;
    const { product, upstream } = await new Describer(settings, store, run, details, manifest).describe(id);
    const head = { id: uuidOf(run, id), project: settings.name, run: { id: run_id, command, business_date } };
    const end =
      status === "published" || status === "cached" || status === "completed"
        ? await completionOf(settings, store, assertPresent(manifest))
        : ({ type: "fail", status, message: messageOf(run, report) } as const);
    return [
      { type: "start", time: started_at, ...head, product: unchecked(product), upstream: upstream.map(unchecked) },
      { ...end, time: assertPresent(finished_at), ...head, product, upstream },
    ];
  });
}
