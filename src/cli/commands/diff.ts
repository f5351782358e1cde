import type { Command } from "commander";
import { examples, perform, revealOption, wholeNumber } from "../options.js";

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("what changed between two releases, row by row")
    .argument("<release>", "X or X@v3; alone, it is compared with its baseline")
    .argument("[later]", "the release to compare it with")
    .option("--limit <n>", "sample rows of each kind (default: 5)", wholeNumber)
    .addOption(revealOption());
  examples(command, [
    ["diff monthly_performance", "The current release against the one before"],
    ["diff monthly_performance@v1 monthly_performance@2026-10-02", "Any two"],
  ]);
  perform<{ limit?: number; reveal?: boolean }>(command, async (invocation, [first = "", to], options) => {
    const [project, { diff }, { diffView }] = await Promise.all([
      invocation.project(),
      import("../../operations/diff.js"),
      import("../../views/diff.js"),
    ]);
    const value = await diff(project, first, { ...invocation.work, ...options, to });
    return { value, view: () => diffView(value) };
  });
}
