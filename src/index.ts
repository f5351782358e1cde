// The library: the operations behind the commands. They return values, and print nothing.

export type * from "./adapters/catalog.js";
export type * from "./adapters/protocol.js";
export { DataRaftError, EventRefused, MissingSource, type Problem, StorageError } from "./base/errors.js";
export type { ConversionNote, ConversionNote as OdcsNote } from "./conversion/notes.js";
export { docs } from "./docs.js";
export {
  type AdapterCheck,
  type AdapterReport,
  type AdapterTestOptions,
  testAdapter,
} from "./operations/adapter-test.js";
export { type Backfill, type BackfillOptions, backfill } from "./operations/backfill.js";
export { type ColumnLineageResult, columnLineage } from "./operations/column-lineage.js";
export { type ContractOptions, contract, type ProductContract } from "./operations/contract.js";
export { type CopiedStore, copyStore } from "./operations/copy-store.js";
export { type DbtImport, dbtImport } from "./operations/dbt-import.js";
export { type Diff, type DiffOptions, diff } from "./operations/diff.js";
export type { DocsOptions, DocsResult } from "./operations/docs.js";
export {
  type FreezeOptions,
  freezeReport,
  listReports,
  type ReportVerification,
  showReport,
  verifyReport,
} from "./operations/frozen-reports.js";
export { type History, history } from "./operations/history.js";
export { type Impact, impact } from "./operations/impact.js";
export { type InitOptions, type InitResult, init } from "./operations/init.js";
export { type Inspection, inspect, inspectRun } from "./operations/inspect.js";
export { type Lifecycle, lifecycle } from "./operations/lifecycle.js";
export { type Lineage, lineage } from "./operations/lineage.js";
export { type ListedProduct, ls } from "./operations/ls.js";
export { type MeasureOptions, measure } from "./operations/measure.js";
export { type OdcsExport, odcsExport } from "./operations/odcs-export.js";
export { type OdcsImport, odcsImport } from "./operations/odcs-import.js";
export { type Plan, type PlannedProduct, type PlanOptions, plan } from "./operations/plan.js";
export {
  type Profile,
  type ProfileFileOptions,
  type ProfileOptions,
  profile,
  profileFile,
} from "./operations/profile.js";
export { type PruneOptions, type Pruning, prune } from "./operations/prune.js";
export { type PublishOptions, publish } from "./operations/publish.js";
export { type QueryOptions, type QueryResult, query } from "./operations/query.js";
export { type RetryOptions, retry } from "./operations/retry.js";
export { type RollbackOptions, rollback } from "./operations/rollback.js";
export { type FailingRow, type RowsOptions, type RowsResult, rows } from "./operations/rows.js";
export { type RunOptions, run } from "./operations/run.js";
export { type SlaOptions, type SlaResult, sla } from "./operations/sla.js";
export { type ProductAnswers, status } from "./operations/status.js";
export { type TestOptions, type TestReport, type TestResult, test } from "./operations/test.js";
export { validate } from "./operations/validate.js";
export { type Verification, verify } from "./operations/verify.js";
export type { AlertOutcome, Announced, CatalogOutcome } from "./pipeline/notify/notification.js";
export { alertUnloaded } from "./pipeline/notify/notify.js";
export type { Progress, WorkOptions } from "./pipeline/shared/progress.js";
export type { Selection } from "./pipeline/shared/selection.js";
export { type LoadOptions, loadProject, type Project } from "./project/project.js";
export { type Diagnostic, SpecError } from "./spec/diagnostic.js";
export type { FrozenReport, Measurement } from "./store/frozen-reports.js";
export type { CheckResult } from "./store/records/evidence.js";
export type { Manifest } from "./store/records/manifest.js";
export type { PortReport, ProductReport, RunReport } from "./store/records/run-report.js";
