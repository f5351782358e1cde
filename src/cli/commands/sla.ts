import type { Command } from "commander";
import type { SlaOptions } from "../../operations/sla.js";
import { EXIT } from "../exit-code.js";
import { businessDateOption, examples, perform, SELECTORS } from "../options.js";

export function addSla(program: Command): void {
  const command = program
    .command("sla")
    .description("whether ports were delivered on time; exits 1 if one is late, missing or stale")
    .argument("[selectors...]", `${SELECTORS}; default: all`)
    .addOption(businessDateOption())
    .option("--from <date>", "show a range of business dates as a calendar")
    .option("--to <date>", "the end of that range (default: today)")
    .option("--at <time>", "what if it were this time")
    .option("--delivered-at <time>", "what if the port had been delivered at this time");
  examples(command, [
    ["sla --quiet", "For cron, after the deadline: notices a delivery that never came"],
    ["sla --from 2026-10-01 --to 2026-10-31", "A month at a glance"],
  ]);
  perform<SlaOptions>(command, async (invocation, select, options) => {
    const [project, { sla, isBreach }, { slaTable, slaView }] = await Promise.all([
      invocation.project(),
      import("../../operations/sla.js"),
      import("../../views/sla.js"),
    ]);
    const value = sla(project, { ...options, select });
    const breaches = value.slas.filter(({ status }) => isBreach(status));
    const view = (): string[] =>
      invocation.quiet ? slaTable(breaches) : slaView(value.slas, options.from !== undefined);
    return { value, view, exitCode: breaches.length ? EXIT.refused : EXIT.yes };
  });
}
