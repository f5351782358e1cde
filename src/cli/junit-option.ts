// The --junit option. Keep heavy imports out of this file, so that --help is fast.
import { Option } from "commander";
import type { TestReport } from "../operations/test.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Invocation } from "./invocation.js";
import type { JunitRequest } from "./junit.js";

export const junitOption = (): Option =>
  new Option("--junit <file>", "also write the results as JUnit XML, even if the command fails");

/** Loads the operation and the project in parallel, runs the operation, and writes the JUnit report if requested. */
export async function withJunit<Module, Report extends RunReport | TestReport>(
  invocation: Invocation,
  request: JunitRequest,
  loading: Promise<Module>,
  operate: (module: Module, project: Project) => Promise<Report>,
): Promise<Report> {
  const work = async (): Promise<Report> => {
    const [project, module] = await Promise.all([invocation.project(), loading]);
    return operate(module, project);
  };
  return request.file === undefined ? work() : (await import("./junit.js")).runWithReport(invocation, request, work);
}
