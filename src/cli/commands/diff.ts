import type { Command } from "commander";
import { examples, revealOption, setAction, wholeNumber } from "../options.js";

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("compare two releases row by row")
    .argument("<release>", "PRODUCT (its current release) or PRODUCT@v3")
    .argument("[later]", "a later release; without it, the first release is compared with the one before it")
    .option("--limit <n>", "how many added, removed and changed rows to show (default: 5 of each)", wholeNumber)
    .addOption(revealOption());
  examples(command, [
    ["diff monthly_performance", "Compare the current release with the one before it"],
    ["diff monthly_performance@v1 monthly_performance@2026-10-02", "Compare any two releases"],
  ]);
  setAction<{ limit?: number; reveal?: boolean }>(command, async (invocation, [first = "", to], options) => {
    const [project, { diff }, { diffView }] = await Promise.all([
      invocation.project(),
      import("../../operations/diff.js"),
      import("../../views/diff.js"),
    ]);
    const value = await diff(project, first, { ...invocation.work, ...options, to });
    return { value, view: () => diffView(value) };
  });
}
