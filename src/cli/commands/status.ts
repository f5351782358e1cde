import type { Command } from "commander";
import { examples, SELECTORS, setAction } from "../options.js";

export function addStatus(program: Command): void {
  const command = program
    .command("status")
    .summary("show each product's health, and how to fix it")
    .description(
      "Show each product's health: execution, validation, delivery, SLA, integrity and dependencies. Problems are listed below the table, with the command to run next.",
    )
    .argument("[selectors...]", `${SELECTORS} (default: all)`);
  examples(command, [["status", "Show the health of every product"]]);
  setAction(command, async (invocation, select) => {
    const [project, { status }, { statusView }] = await Promise.all([
      invocation.project(),
      import("../../operations/status.js"),
      import("../../views/status.js"),
    ]);
    const value = await status(project, { ...invocation.work, select });
    return { value, view: () => statusView(value.products, invocation.quiet) };
  });
}
