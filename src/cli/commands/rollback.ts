import type { Command } from "commander";
import { actorOption, examples, redeliverOption, setAction, waitOption } from "../options.js";

export function addRollback(program: Command): void {
  const command = program
    .command("rollback")
    .summary("make an earlier release current again")
    .description(
      "Make an earlier release current and deliver it again. Releases for later business dates, and later " +
        "corrections of the same date, are withdrawn but stay on disk.",
    )
    .argument("<product>", "the id of the product, or group:name; the members of a group always go back together")
    .requiredOption("--to <release>", "the release to go back to, such as v3 or a business date")
    .addOption(actorOption())
    .addOption(redeliverOption())
    .addOption(waitOption());
  examples(command, [["rollback monthly_performance --to v3", "Undo releases that had wrong data"]]);
  setAction<{ to: string; actor?: string; wait?: number; redeliver?: boolean }>(
    command,
    async (invocation, [product = ""], options) => {
      const [site, { rollback }, { runOutcome }] = await Promise.all([
        invocation.site(),
        import("../../operations/rollback.js"),
        import("../run-outcome.js"),
      ]);
      return runOutcome(invocation, false, () => rollback(site, product, { ...invocation.work, ...options }));
    },
  );
}
