import type { Command } from "commander";
import { examples, setAction, wholeNumber } from "../options.js";

export function addHistory(program: Command): void {
  const command = program
    .command("history")
    .description("list a product's releases and runs")
    .argument("<product>", "the id of the product")
    .option("--limit <n>", "how many of the latest releases and runs to show; --json always has all", wholeNumber, 50);
  examples(command, [["history monthly_performance", "List releases and runs, oldest first"]]);
  setAction<{ limit: number }>(command, async (invocation, [product = ""], { limit }) => {
    const [project, { history }, { historyView }] = await Promise.all([
      invocation.project(),
      import("../../operations/history.js"),
      import("../../views/history.js"),
    ]);
    const value = await history(project, product);
    return { value, view: () => historyView(value, Math.max(1, limit)) };
  });
}
