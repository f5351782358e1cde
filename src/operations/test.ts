import { DataRaftError } from "../base/errors.js";
import { suggest } from "../base/words.js";
import { runTest, type TestOptions, type TestResult } from "../features/testing/run-test.js";
import { select } from "../graph/selectors.js";
import type { Project } from "../project/project.js";
import type { ProductTest } from "../spec/read-test.js";

export type { TestOptions, TestResult };

export interface TestReport {
  /** The worst status among the tests. */
  status: TestResult["status"];
  tests: TestResult[];
}

function selectTests({ graph, tests }: Project, selectors: readonly string[] = []): ProductTest[] {
  if (!tests.length) throw new DataRaftError("usage", "The project has no tests.", "Add a spec with kind: Test.");
  const ids = tests.map(({ spec }) => spec.id);
  const chosen = selectors.flatMap((selector) => {
    const isSelector = graph.ids().includes(selector) || /[+:]/.test(selector);
    const products = isSelector ? select(graph, [selector]) : [];
    const matching = tests.filter(({ spec }) => spec.id === selector || products.includes(spec.product));
    if (matching.length) return matching;
    const known = [...new Set([...ids, ...tests.map(({ spec }) => spec.product)])];
    throw new DataRaftError("usage", `No test matches ${selector}.`, suggest(isSelector ? "" : selector, known));
  });
  return tests.filter((productTest) => !selectors.length || chosen.includes(productTest));
}

/** Runs product tests. It writes nothing to the project or to any port's target. */
export async function test(project: Project, options: TestOptions = {}): Promise<TestReport> {
  const tests: TestResult[] = [];
  for (const productTest of selectTests(project, options.select))
    tests.push(await runTest(project, productTest, options));
  const status = (["error", "failed"] as const).find((worst) => tests.some((result) => result.status === worst));
  return { status: status ?? "passed", tests };
}
