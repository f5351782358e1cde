import { DataRaftError } from "../base/errors.js";
import { suggest } from "../base/words.js";
import { runTest, type TestOptions, type TestResult } from "../features/testing/run-test.js";
import { changedRefs } from "../graph/selectors.js";
import { assertMayBeEmpty, choose, type Selection, Selector } from "../pipeline/shared/selection.js";
import type { Project } from "../project/project.js";
import type { ProductTest } from "../spec/read-test.js";

export type { TestOptions, TestResult };

export interface TestReport {
  /** The worst status among the tests. */
  status: TestResult["status"];
  tests: TestResult[];
}

async function selectTests(project: Project, selection: Selection): Promise<ProductTest[]> {
  const { graph, tests } = project;
  if (!tests.length) throw new DataRaftError("usage", "The project has no tests.", "Add a spec with kind: Test.");
  const ids = tests.map(({ spec }) => spec.id);
  const selector = await Selector.of(project, selection);
  const chosen = choose(selection, tests, (text) => {
    const isSelector = graph.ids().includes(text) || /[+:]/.test(text);
    const [products, named] = [isSelector ? selector.products(text) : [], [text, ...selector.changedTests(text)]];
    const matching = tests.filter(({ spec }) => named.includes(spec.id) || products.includes(spec.product));
    const mayMatchNone = changedRefs([text]).length || (isSelector && selection.exclude?.includes(text));
    if (matching.length || mayMatchNone) return matching;
    const known = [...new Set([...ids, ...tests.map(({ spec }) => spec.product)])];
    throw new DataRaftError("usage", `No test matches ${text}.`, suggest(isSelector ? "" : text, known));
  });
  if (!chosen.length) assertMayBeEmpty(selection);
  return tests.filter((productTest) => chosen.includes(productTest));
}

/** Runs product tests. It writes nothing to the project or to any port's target. */
export async function test(project: Project, options: TestOptions = {}): Promise<TestReport> {
  const tests: TestResult[] = [];
  for (const productTest of await selectTests(project, options))
    tests.push(await runTest(project, productTest, options));
  const status = (["error", "failed"] as const).find((worst) => tests.some((result) => result.status === worst));
  return { status: status ?? "passed", tests };
}
