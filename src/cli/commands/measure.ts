import type { Command } from "commander";
import type { MeasureOptions } from "../../operations/measure.js";
import { examples, metricOptions, setAction } from "../options.js";

export function addMeasure(program: Command): void {
  const command = program
    .command("measure")
    .description("compute a metric from a release")
    .argument("<metric>", "its id");
  metricOptions(command);
  examples(command, [["measure outstanding_total --by region --where status=active", "Use the current release"]]);
  setAction<MeasureOptions>(command, async (invocation, [id = ""], options) => {
    const [project, { measure }, { measurementView }] = await Promise.all([
      invocation.project(),
      import("../../operations/measure.js"),
      import("../../views/metrics.js"),
    ]);
    const value = await measure(project, id, { ...invocation.work, ...options });
    return { value, view: () => measurementView(value) };
  });
}
