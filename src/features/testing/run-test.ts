// Runs one product test through the ordinary pipeline, in its own temporary folder.

import type { Problem } from "../../base/errors.js";
import type { StoredFlow } from "../../compile/flow.js";
import type { Engine } from "../../engines/engine.js";
import { releaseFlow } from "../../engines/release-rows.js";
import { dryRun } from "../../pipeline/dry-run.js";
import { runPublication } from "../../pipeline/publication.js";
import { problemOrInterruption } from "../../pipeline/shared/context.js";
import type { WorkOptions } from "../../pipeline/shared/progress.js";
import { withReader } from "../../pipeline/shared/read-only.js";
import { storeOf } from "../../pipeline/shared/store.js";
import type { Project } from "../../project/project.js";
import type { ProductTest } from "../../spec/read-test.js";
import { Scratch } from "../../storage/local/scratch.js";
import type { RunReport } from "../../store/records/run-report.js";
import type { Store } from "../../store/store.js";
import { compareRows, countFailure } from "./compare-rows.js";
import { type Failure, reportFailures, testedProductReport } from "./expectations.js";
import { testProject } from "./test-project.js";

export interface TestOptions extends WorkOptions {
  /** Ids of tests, or selectors of the products whose tests are run. */
  select?: readonly string[];
  exclude?: readonly string[];
  /** Shows the values of classified columns in row diffs. */
  reveal?: boolean;
}

export interface TestResult {
  id: string;
  product: string;
  description?: string;
  /** The spec that defines it. */
  file: string;
  /** `error` means that the test could not run, which says nothing about the product. */
  status: "passed" | "failed" | "error";
  failures: Failure[];
  error?: Problem;
}

type RowReader = (engine: Engine, flow: StoredFlow) => Promise<void>;

/** `realStore` is read only for inputs that name a release and that the test does not replace. */
async function execute(
  project: Project,
  productTest: ProductTest,
  realStore: Store,
  work: WorkOptions,
  read?: RowReader,
): Promise<RunReport> {
  const { product, business_date: businessDate, publish } = productTest.spec;
  const options = { ...work, select: [product], businessDate };
  if (!publish)
    return dryRun(project, [product], options, {
      read: read && (({ engine }, flow) => read(engine, flow).then(() => undefined)),
      pinStore: realStore,
    });
  const store = storeOf(project.settings);
  const report = await runPublication(project, { ...options, allowFuture: true }, { store, pinStore: realStore });
  const { release } = testedProductReport(report, productTest);
  if (!release || !read) return report;
  const releases = await store.releases(product);
  const manifest = await releases.manifest(release);
  // A partitioned release is in the order of its partitions, whatever the recipe says.
  const arranged = manifest.sorted && !manifest.delivered_partitions;
  const flow = { ...(await releaseFlow(releases, manifest)), arranged, rows: manifest.rows };
  await withReader(project.settings, [], work, ({ engine }) => read(engine, flow));
  return report;
}

/** Finds an error that kept the test from running. A skip for a missing file must not pass as a skip for bad data. */
function blockingError(report: RunReport, { spec, expect }: ProductTest): Problem | undefined {
  const isExpected = (id: string, status: string): boolean => id === spec.product && status === expect.status;
  const stopped = report.products.find(
    ({ id, status }) => (status === "missing" || status === "error") && !isExpected(id, status),
  );
  return report.error ?? stopped?.error;
}

async function evaluateTest(
  project: Project,
  productTest: ProductTest,
  scratch: Scratch,
  options: TestOptions,
): Promise<Failure[] | Problem> {
  const { reveal, signal, memoryLimit } = options;
  const { rows: expected, expect } = productTest;
  const product = project.graph.product(productTest.spec.product);
  const rowFailures: Failure[] = [];
  const read: RowReader | undefined =
    expected &&
    (async (engine, flow) => {
      rowFailures.push(...(await compareRows(engine, flow, { project, product, expected, reveal })));
    });
  const tested = testProject(project, productTest, scratch);
  // A test that reads no release needs no store, and so no environment.
  const readsRelease = [...tested.graph.needed([product.id])].some((id) => tested.graph.pinned(id).length);
  const { settings } = readsRelease ? project : tested;
  const realStore = storeOf(settings.environment?.defer?.settings ?? settings);
  const report = await execute(tested, productTest, realStore, { signal, memoryLimit }, read);
  const problem = blockingError(report, productTest);
  if (problem) return problem;
  const { rows, status } = testedProductReport(report, productTest);
  if (expect.rows !== undefined && rows === null)
    rowFailures.push({
      expectation: "rows",
      message: `There are no accepted rows to compare, since ${product.id} is ${status}.`,
    });
  else if (typeof expect.rows === "number") rowFailures.push(...countFailure(expect.rows, rows ?? 0));
  return [...reportFailures(productTest, report, project.graph), ...rowFailures];
}

export async function runTest(project: Project, productTest: ProductTest, options: TestOptions): Promise<TestResult> {
  const { id, product, description } = productTest.spec;
  const head = { id, product, description, file: productTest.at.file.path };
  options.onProgress?.({ type: "step", product, doing: `testing ${id}` });
  const scratch = Scratch.outsideProject();
  try {
    scratch.create();
    const outcome = await evaluateTest(project, productTest, scratch, options).catch((error: unknown) =>
      problemOrInterruption(options, error),
    );
    options.signal?.throwIfAborted();
    if (!Array.isArray(outcome)) return { ...head, status: "error", failures: [], error: outcome };
    return { ...head, status: outcome.length ? "failed" : "passed", failures: outcome };
  } finally {
    scratch.remove();
  }
}
