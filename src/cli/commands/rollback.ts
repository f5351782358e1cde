import type { Command } from "commander";
import { actorOption, examples, perform, waitOption } from "../options.js";

export function addRollback(program: Command): void {
  const command = program
    .command("rollback")
    .description("withdraw every release above one, and deliver that one again")
    .argument("<product>")
    .requiredOption("--to <release>", "v3, or a business date")
    .addOption(actorOption())
    .addOption(waitOption());
  examples(command, [["rollback monthly_performance --to v3", "When a delivery passed its checks, but was wrong"]]);
  perform<{ to: string; actor?: string; wait?: number }>(command, async (invocation, [product = ""], options) => {
    const [site, { rollback }, { runOutcome }] = await Promise.all([
      invocation.site(),
      import("../../operations/rollback.js"),
      import("../run-outcome.js"),
    ]);
    return runOutcome(invocation, site.settings, await rollback(site, product, { ...invocation.work, ...options }));
  });
}
