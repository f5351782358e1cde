// Analyses a project's specs without reading any data. A wrong spec gives a diagnostic, never an exception.

import { setImmediate } from "node:timers/promises";
import { engineRulesOf } from "../engines/choose-rules.js";
import type { PolicySchemaValidator } from "../governance/policy.js";
import { productMentions, sqlOf, sqlOfRule } from "../graph/dependencies.js";
import { Graph } from "../graph/graph.js";
import type { AdapterValidators } from "../spec/adapter-validators.js";
import type { Metric, Product } from "../spec/definitions.js";
import { type Diagnostic, Diagnostics, type Span } from "../spec/diagnostic.js";
import type { Settings } from "../spec/project-settings.js";
import type { Configuration, ReadOptions } from "../spec/read-configuration.js";
import { readSpecs, type Specs } from "../spec/read-specs.js";
import type { ProductTest } from "../spec/read-test.js";
import { Analyser } from "../sql/analyser.js";
import { parseAll } from "../sql/parse.js";
import { withAdapters } from "./adapters.js";
import { bindProduct, checkReferences, learnsColumns, type ProductShapes } from "./bind-product.js";
import { Binder } from "./binder.js";
import { USE_INCREMENTAL } from "./check-incremental.js";
import { checkMetric } from "./check-metrics.js";
import { checkTest } from "./check-tests.js";
import { checkColumns, checkFileSettings } from "./check-values.js";
import { checkEnvironment } from "./environments.js";
import { readSpecFiles, settingsFrom } from "./folder.js";
import { finishInference, forgetInference } from "./infer-contract.js";
import { checkFilePaths } from "./local-paths.js";
import { defineMacros, recordMacros } from "./macros.js";
import { compileSchemas } from "./policy-schemas.js";
import { checkTargets } from "./protected-paths.js";
import type { Session } from "./session.js";
import { contractShape } from "./shape.js";
import type { SpecSource } from "./source.js";
import { checkVersionRanges } from "./versions.js";

export interface Project {
  settings: Settings;
  graph: Graph;
  metrics: readonly Metric[];
  tests: readonly ProductTest[];
  judgeSchema: PolicySchemaValidator;
  shapes: AdapterValidators;
  /** A run binds the SQL again with it, once the inputs' real columns are known. */
  analyser: Analyser;
  /** Frees the analyser. */
  close(): void;
}

export interface Analysis {
  /** The caller closes it. If there are diagnostics, it holds only what could be read, and must not be run. */
  project: Project;
  /** Every definition with its position, including contracts and policies that no product uses. */
  specs: Specs;
  configuration: Configuration;
  /** By product id. */
  productShapes: ReadonlyMap<string, ProductShapes>;
  diagnostics: Diagnostic[];
}

/** For a caller that analyses a project many times. */
export interface Repetition {
  session?: Session;
  /** Skips the checks that have not begun. The result is then incomplete. */
  signal?: AbortSignal;
  /** The file that is being edited. `onBound` is called once its products are bound, and its tests are checked first. */
  focus?: { path: string; onBound(): void };
}

const TESTS_BETWEEN_PAUSES = 20;

function checkCycles(graph: Graph, diagnostics: Diagnostics): void {
  for (const path of graph.cycles()) {
    const [first = "", second = ""] = path;
    const product = graph.product(first);
    const at = productMentions(product).find(({ name }) => graph.find(name)?.id === second)?.at ?? product.at;
    const remedy =
      first === second
        ? `In SQL, the table so far is called data. ${USE_INCREMENTAL}`
        : "Each needs the next one to be built first. Remove one of these links.";
    diagnostics.report("dependency-cycle", at, `These products form a cycle: ${path.join(" -> ")}.`, remedy);
  }
}

async function analyseWith(
  opening: Promise<Analyser>,
  source: SpecSource,
  diagnostics: Diagnostics,
  options: ReadOptions,
  { session, signal, focus }: Repetition,
): Promise<Analysis> {
  const { settings: builtInOnly, configuration } = settingsFrom(source, diagnostics, options);
  const { settings, shapes } = await withAdapters(builtInOnly, configuration, diagnostics);
  const files = readSpecFiles(settings, diagnostics, source);
  const specs = readSpecs(files, configuration, shapes, diagnostics, session?.cacheOf(options.env));
  const { contracts, metrics, tests } = specs;
  const products = specs.products.values();
  for (const product of products) forgetInference(product);
  const engineRules = await engineRulesOf(settings);
  const analyser = await opening;
  analyser.checkSql = engineRules.checkSql;

  /** An error in one check is reported at `at`, and does not stop the other checks. */
  const check = async (at: Span, run: () => unknown): Promise<void> => {
    try {
      await run();
    } catch (error) {
      diagnostics.reportError(at, error);
    }
  };
  const { at } = configuration;
  const contractSql = contracts.flatMap(({ rules }) => rules.flatMap(sqlOfRule));
  const allSql = new Set([...products.flatMap(sqlOf), ...contractSql, ...metrics.map(({ value }) => value)]);
  await check(at, () => checkFilePaths(settings, configuration, specs, engineRules, diagnostics));
  const unusedRules = specs.unusedRules.flatMap(({ sample }) => sqlOfRule(sample).map((sql) => ({ ...sql })));
  await check(at, () => defineMacros(specs.macros, analyser, diagnostics));
  await check(at, () => parseAll(analyser.anySession, [...allSql, ...unusedRules], diagnostics, analyser.macros));
  recordMacros(products, metrics);
  const graph = new Graph(products);
  const context = { graph, products: specs.products, analyser, engineRules, diagnostics };
  await check(at, () => checkCycles(graph, diagnostics));
  await check(at, () => checkTargets(settings, products, diagnostics));
  const columns = contracts.flatMap((contract) => contract.columns);
  await check(at, () => checkColumns(columns, settings.timezone, analyser, diagnostics));
  const bindings = new Map<Product, Promise<void>>();
  const productShapes = new Map<string, ProductShapes>();
  for (const id of graph.ordered(graph.ids())) {
    const product = graph.product(id);
    // Only products earlier in the order are awaited, so a cycle cannot make this wait forever.
    const awaited = graph
      .sources(id)
      .map((other) => graph.product(other))
      .filter(learnsColumns);
    const ready = Promise.all(awaited.map((other) => bindings.get(other)));
    const bind = async (): Promise<void> => {
      await ready;
      if (signal?.aborted) return;
      await checkFileSettings(product, analyser, diagnostics);
      productShapes.set(id, await bindProduct(product, context));
      await checkVersionRanges(product, graph, diagnostics);
    };
    bindings.set(product, check(product.at, bind));
  }
  const isFocus = ({ at: { file } }: { at: Span }): boolean => file.path === focus?.path;
  const focused = [...bindings].filter(([product]) => focus && [product, ...product.recipe].some(isFocus));
  void Promise.all(focused.map(([, binding]) => binding)).then(focus?.onBound);
  await Promise.all(bindings.values());
  await check(at, () => finishInference(graph, diagnostics));
  await check(at, () => engineRules.checkSpecs(products, contracts, diagnostics));
  for (const metric of metrics) await check(metric.at, () => checkMetric(metric, context));
  for (const test of tests.filter(isFocus)) await check(test.at, () => checkTest(test, context));
  for (const [index, test] of tests.filter((one) => !isFocus(one)).entries()) {
    // A test's check never waits, so the next keystroke could not stop a long run of them.
    if (signal && index % TESTS_BETWEEN_PAUSES === 0) await setImmediate();
    if (!signal?.aborted) await check(test.at, () => checkTest(test, context));
  }
  const used = new Set(products.map(({ contract }) => contract));
  for (const contract of contracts) {
    checkReferences(contract, context);
    if (used.has(contract)) continue;
    const binder = new Binder(analyser, new Map(), diagnostics);
    await check(contract.at, () => binder.rules(contractShape(contract), contract.rules));
  }
  if (settings.catalogs?.length) {
    const { checkCatalogs } = await import("./catalogs.js");
    await check(at, () => checkCatalogs(settings, products, at.get("catalogs"), diagnostics));
  }
  const judgeSchema = await compileSchemas(specs.policies, diagnostics);
  if (signal) await setImmediate();
  const environment =
    options.isEarlier || signal?.aborted
      ? undefined
      : await checkEnvironment({ settings, configuration, source }, products, diagnostics, session);
  const project = {
    settings: { ...settings, environment },
    graph,
    metrics,
    tests,
    judgeSchema,
    shapes,
    analyser,
    close: () => analyser.close(),
  };
  return { project, specs, configuration, productShapes, diagnostics: diagnostics.list() };
}

export async function analyse(
  source: SpecSource,
  diagnostics = new Diagnostics(),
  options: ReadOptions = {},
  repetition: Repetition = {},
): Promise<Analysis> {
  // DuckDB starts on another thread while this thread reads the YAML.
  const opening = repetition.session?.borrowAnalyser() ?? Analyser.open();
  try {
    return await analyseWith(opening, source, diagnostics, options, repetition);
  } catch (error) {
    (await opening).close();
    throw error;
  }
}
