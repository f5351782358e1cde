import type { Manifest, ProductReport } from "../../store/records.js";
import { emptyReport, validationOf } from "../report.js";

/** What a run says of a release that it did not build itself. */
export function releaseReport(manifest: Manifest): ProductReport {
  const { product, definition, definition_sha256, rows, quarantined, checks, policies, inputs, failing_rows, release } =
    manifest;
  const validation = validationOf(checks);
  return {
    ...emptyReport(product, definition.version, definition_sha256),
    validation,
    rows,
    quarantined,
    checks,
    policies,
    inputs,
    failing_rows,
    release,
  };
}
