import type { Command } from "commander";
import { examples, perform, SELECTORS, waitOption } from "../options.js";

export function addPrune(program: Command): void {
  const command = program
    .command("prune")
    .description("remove the data of replaced releases, and old failing rows")
    .argument("[selectors...]", `${SELECTORS}; default: all`)
    .option("--before <date>", "releases of earlier business dates too")
    .option("--apply", "do it; without this, nothing is removed")
    .addOption(waitOption());
  examples(command, [
    ["prune", "See what would go"],
    ["prune --before 2026-01-01 --apply", "Keep this year's"],
  ]);
  perform<{ before?: string; apply?: boolean; wait?: number }>(command, async (invocation, select, options) => {
    const [project, { prune }, { pruneView }] = await Promise.all([
      invocation.project(),
      import("../../operations/prune.js"),
      import("../../views/prune.js"),
    ]);
    const value = await prune(project, { ...invocation.work, ...options, select });
    return { value, view: () => (invocation.quiet ? [] : pruneView(value)) };
  });
}
