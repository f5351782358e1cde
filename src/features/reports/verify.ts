// Verifies a frozen report by computing its metrics again.
import { isDeepStrictEqual } from "node:util";
import { DataRaftError } from "../../base/errors.js";
import { openAsOf, partOf } from "../../pipeline/shared/as-of.js";
import type { WorkOptions } from "../../pipeline/shared/progress.js";
import type { ProjectOrSettings } from "../../pipeline/shared/reference.js";
import { storeOf } from "../../pipeline/shared/store.js";
import { parseStandaloneSql } from "../../project/standalone-sql.js";
import { measureRelease } from "../../queries/measure.js";
import { Diagnostics } from "../../spec/diagnostic.js";
import { Analyser } from "../../sql/analyser.js";
import type { Measurement } from "../../store/frozen-reports.js";

export interface ReportVerification {
  name: string;
  verified: boolean;
  metrics: { id: string; release: string; status: "verified" | "different" | "unavailable"; message: string }[];
}

async function recompute(
  { settings }: ProjectOrSettings,
  analyser: Analyser,
  frozen: Measurement,
  options: WorkOptions,
): Promise<Measurement> {
  const { metric: spec, release, manifest_sha256, by, where } = frozen;
  const releases = await storeOf(settings).releases(spec.product);
  // The manifest must match the report's hash, so that another release with the same id is not accepted.
  const entry = {
    id: release,
    businessDate: frozen.business_date,
    deliveredDate: frozen.business_date,
    manifestSha256: manifest_sha256,
  };
  const found = frozen.is_as_of
    ? await partOf(releases, { ...entry, businessDate: "" }, frozen.business_date)
    : undefined;
  const open = await openAsOf(releases, found ?? { entry }, options.signal);
  const diagnostics = new Diagnostics();
  const value = await parseStandaloneSql(analyser, "expression", spec.value, spec.id, diagnostics);
  diagnostics.throwIfAny("The stored metric");
  return measureRelease({ settings, analyser }, { spec, value, at: value.at }, open, { ...options, by, where });
}

/** Recomputes each stored metric on its release. The current specs are not used. */
export async function verifyReport(
  site: ProjectOrSettings,
  name: string,
  options: WorkOptions = {},
): Promise<ReportVerification> {
  const report = await storeOf(site.settings).reports.read(name);
  const analyser = await Analyser.open();
  const metrics: ReportVerification["metrics"] = [];
  try {
    for (const frozen of report.metrics) {
      const result = await recompute(site, analyser, frozen, options).catch((error: unknown) =>
        error instanceof DataRaftError ? error : Promise.reject(error),
      );
      const known = { id: frozen.metric.id, release: frozen.release };
      if (result instanceof Error) metrics.push({ ...known, status: "unavailable", message: result.message });
      else if (isDeepStrictEqual(result.values, frozen.values))
        metrics.push({ ...known, status: "verified", message: "" });
      else
        metrics.push({
          ...known,
          status: "different",
          message: "Recomputing it on its release gives different values from those in the report.",
        });
    }
  } finally {
    analyser.close();
  }
  return { name, verified: metrics.every(({ status }) => status === "verified"), metrics };
}
