import type { Command } from "commander";
import { examples, perform, wholeNumber } from "../options.js";

export function addHistory(program: Command): void {
  const command = program
    .command("history")
    .description("a product's releases and runs, oldest first")
    .argument("<product>")
    .option("--limit <n>", "how many of each to show; --json has them all", wholeNumber, 50);
  examples(command, [["history monthly_performance", "Which release is current, and every run"]]);
  perform<{ limit: number }>(command, async (invocation, [product = ""], { limit }) => {
    const [project, { history }, { historyView }] = await Promise.all([
      invocation.project(),
      import("../../operations/history.js"),
      import("../../views/history.js"),
    ]);
    const value = history(project, product);
    return { value, view: () => historyView(value, Math.max(1, limit)) };
  });
}
