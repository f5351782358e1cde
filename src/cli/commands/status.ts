import type { Command } from "commander";
import { examples, perform, SELECTORS } from "../options.js";

export function addStatus(program: Command): void {
  const command = program
    .command("status")
    .description("six separate answers for each product, and what mends each fault")
    .argument("[selectors...]", `${SELECTORS}; default: all`);
  examples(command, [["status", "What was delivered, and what was not"]]);
  perform(command, async (invocation, select) => {
    const [project, { status }, { statusView }] = await Promise.all([
      invocation.project(),
      import("../../operations/status.js"),
      import("../../views/status.js"),
    ]);
    const value = await status(project, { ...invocation.work, select });
    return { value, view: () => statusView(value.products, invocation.quiet) };
  });
}
