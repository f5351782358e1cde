import type { Command } from "commander";
import { EXIT, exitCodeOf } from "../exit-code.js";
import { examples, redeliverOption, setAction, waitOption } from "../options.js";

export function addRetry(program: Command): void {
  const command = program
    .command("retry")
    .summary("retry failed deliveries and catalog events")
    .description(
      "Deliver committed releases to the ports that do not have them yet, and send waiting catalog events. " +
        "Reads no source. A retry is idempotent: finished deliveries are not repeated.",
    )
    .argument("[run]", "a run id: retry only the deliveries of this run (default: all)")
    .addOption(redeliverOption())
    .addOption(waitOption());
  examples(command, [["retry", "Finish the deliveries after you fix the cause of a failure"]]);
  setAction<{ wait?: number; redeliver?: boolean }>(command, async (invocation, [run], options) => {
    const [site, { retry }, { runView }, { alertsView, catalogsView }] = await Promise.all([
      invocation.site(),
      import("../../operations/retry.js"),
      import("../../views/run.js"),
      import("../../views/catalogs.js"),
    ]);
    const value = await retry(site, { ...invocation.work, ...options, run });
    const { quiet } = invocation;
    const view = (): string[] => {
      const lines = [
        ...value.runs.flatMap((report) => runView(report, { quiet })),
        ...(quiet ? [] : [...catalogsView(value.catalogs), ...alertsView(value.alerts)]),
      ];
      return lines.length || quiet ? lines : ["There is nothing to retry."];
    };
    // An interruption between two runs is not in any run's report, but the remaining runs did not happen.
    return {
      value,
      view,
      warnings: value.warnings,
      exitCode: Math.max(invocation.work.signal?.aborted ? EXIT.unavailable : EXIT.ok, ...value.runs.map(exitCodeOf)),
    };
  });
}
