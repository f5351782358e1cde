import type { Command } from "commander";
import { DataRaftError } from "../../base/errors.js";
import { examples, setAction } from "../options.js";

export function addInspect(program: Command): void {
  const command = program
    .command("inspect")
    .description("show a product's spec, last run and release")
    .argument("[product]", "PRODUCT, or a release: PRODUCT@v3 or PRODUCT@2026-10-02")
    .option("--run <id>", "show the report of this run instead of a product");
  examples(command, [
    ["inspect monthly_performance", "Show the last run and the current release"],
    ["inspect monthly_performance@v1", "Show one release and the run that created it"],
  ]);
  setAction<{ run?: string }>(command, async (invocation, [product], { run }) => {
    const { inspect, inspectRun } = await import("../../operations/inspect.js");
    if (run !== undefined && product === undefined) {
      const [site, { runView }] = await Promise.all([invocation.site(), import("../../views/run.js")]);
      const value = await inspectRun(site, run);
      return { value, view: () => runView(value) };
    }
    if (product === undefined || run !== undefined)
      throw new DataRaftError("usage", "inspect takes either a product or --run.", "See `dataraft inspect --help`.");
    const [project, { inspectView }] = await Promise.all([invocation.project(), import("../../views/inspect.js")]);
    const value = await inspect(project, product, invocation.work);
    return { value, view: () => inspectView(value) };
  });
}
