import type { Command } from "commander";
import type { SlaOptions } from "../../operations/sla.js";
import { EXIT } from "../exit-code.js";
import { businessDateOption, examples, selectorsOf, setAction } from "../options.js";

export function addSla(program: Command): void {
  const command = program
    .command("sla")
    .summary("check that deliveries were on time")
    .description(
      "Check each output port against its SLA (deadline and freshness). Exits with 1 if a delivery is late, missing or stale.",
    )
    .addOption(businessDateOption())
    .option("--from <date>", "show a calendar that starts at this business date")
    .option("--to <date>", "the last date of the calendar (default: today)")
    .option("--at <time>", "evaluate the SLAs as if this were the current time")
    .option("--delivered-at <time>", "evaluate the SLAs as if the delivery had happened at this time");
  selectorsOf(command);
  examples(command, [
    ["sla --quiet", "For cron, after the deadline: detect a missing delivery"],
    ["sla --from 2026-10-01 --to 2026-10-31", "Show one month as a calendar"],
  ]);
  setAction<SlaOptions>(command, async (invocation, select, options) => {
    const [project, { sla, isBreach }, { slaTable, slaView }] = await Promise.all([
      invocation.project(),
      import("../../operations/sla.js"),
      import("../../views/sla.js"),
    ]);
    const value = await sla(project, { ...options, select, signal: invocation.work.signal });
    const breaches = value.slas.filter(({ status }) => isBreach(status));
    const view = (): string[] =>
      invocation.quiet ? slaTable(breaches) : slaView(value.slas, options.from !== undefined);
    return { value, view, warnings: value.warnings, exitCode: breaches.length ? EXIT.refused : EXIT.ok };
  });
}
