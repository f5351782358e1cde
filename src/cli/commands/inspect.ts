import type { Command } from "commander";
import { DataRaftError } from "../../base/errors.js";
import { examples, perform } from "../options.js";

export function addInspect(program: Command): void {
  const command = program
    .command("inspect")
    .description("a product's definition, and what became of its last run and its release")
    .argument("[product]", "X, or a release: X@v3 or X@2026-10-02")
    .option("--run <id>", "show this run's report instead");
  examples(command, [
    ["inspect monthly_performance", "The last run and the current release"],
    ["inspect monthly_performance@v1", "One release, and the run that made it"],
  ]);
  perform<{ run?: string }>(command, async (invocation, [product], { run }) => {
    const { inspect, inspectRun } = await import("../../operations/inspect.js");
    if (run !== undefined && product === undefined) {
      const [site, { runView }] = await Promise.all([invocation.site(), import("../../views/run.js")]);
      const value = inspectRun(site, run);
      return { value, view: () => runView(value) };
    }
    if (product === undefined || run !== undefined)
      throw new DataRaftError("usage", "inspect takes either a product or --run.", "See `dataraft inspect --help`.");
    const [project, { inspectView }] = await Promise.all([invocation.project(), import("../../views/inspect.js")]);
    const value = await inspect(project, product, invocation.work);
    return { value, view: () => inspectView(value) };
  });
}
