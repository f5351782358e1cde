// Writes a command's JUnit report, whether the command succeeds or fails. Loaded only for --junit.
import { problemOf } from "../base/errors.js";
import { writeAtomically } from "../base/files.js";
import { junitPath, type ProjectState } from "../features/ci/junit-file.js";
import type { TestReport } from "../operations/test.js";
import { loadFolders } from "../project/project.js";
import { SpecError } from "../spec/diagnostic.js";
import type { RunReport } from "../store/records/run-report.js";
import { junitXml, problemSuites, runSuites, type Suite, testSuites } from "../views/junit.js";
import type { Invocation } from "./invocation.js";
import { printFailure } from "./output.js";

export interface JunitRequest {
  command: string;
  file?: string;
  /** Other files named on the command line. The report must not overwrite them. */
  others?: string[];
}

/** A write error is printed and not thrown, so that the command still prints its own result. */
function write({ command }: JunitRequest, path: () => string, suites: Suite[]): void {
  try {
    writeAtomically(path(), junitXml(command, suites));
  } catch (error) {
    const problem = problemOf(error);
    printFailure({ ...problem, message: `The JUnit report was not written. ${problem.message}` }, false);
  }
}

function suitesOf(error: unknown): Suite[] {
  return problemSuites(problemOf(error), error instanceof SpecError ? error.diagnostics : []);
}

function withoutSpecs({ options, loadOptions }: Invocation): ProjectState {
  try {
    return { settings: loadFolders(options.directory, loadOptions) };
  } catch {
    return {};
  }
}

export async function runWithReport<Report extends RunReport | TestReport>(
  invocation: Invocation,
  request: JunitRequest,
  work: () => Promise<Report>,
): Promise<Report> {
  const { file = "", others } = request;
  const project = await invocation.project().catch((error: unknown) => {
    write(request, () => junitPath(withoutSpecs(invocation), file), suitesOf(error));
    throw error;
  });
  // The path is checked first, so that an invalid command line publishes nothing.
  const path = junitPath(project, file, others);
  const report = await work().catch((error: unknown) => {
    write(request, () => path, suitesOf(error));
    throw error;
  });
  write(request, () => path, "tests" in report ? testSuites(report) : runSuites(report));
  return report;
}
