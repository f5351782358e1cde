import type { Command } from "commander";
import type { MeasureOptions } from "../../operations/measure.js";
import { examples, perform, sliceOptions } from "../options.js";

export function addMeasure(program: Command): void {
  const command = program.command("measure").description("a metric's value on a release").argument("<metric>");
  sliceOptions(command);
  examples(command, [["measure outstanding_total --by region --where status=active", "On the current release"]]);
  perform<MeasureOptions>(command, async (invocation, [id = ""], options) => {
    const [project, { measure }, { measurementView }] = await Promise.all([
      invocation.project(),
      import("../../operations/measure.js"),
      import("../../views/metrics.js"),
    ]);
    const value = await measure(project, id, { ...invocation.work, ...options });
    return { value, view: () => measurementView(value) };
  });
}
