import type { Command } from "commander";
import { examples, selectorsOf, setAction, waitOption } from "../options.js";

export function addPrune(program: Command): void {
  const command = program
    .command("prune")
    .summary("delete old release data to free disk space")
    .description("Delete the data of replaced releases, and old failing rows. Without --apply, it is a dry run.")
    .option("--before <date>", "also delete the data of releases with a business date before this one")
    .option("--apply", "delete the data, instead of only listing it")
    .addOption(waitOption());
  selectorsOf(command);
  examples(command, [
    ["prune", "Dry run: list what would be deleted"],
    ["prune --before 2026-01-01 --apply", "Also delete the data of releases before 2026"],
  ]);
  setAction<{ before?: string; apply?: boolean; wait?: number }>(command, async (invocation, select, options) => {
    const [project, { prune }, { pruneView }] = await Promise.all([
      invocation.project(),
      import("../../operations/prune.js"),
      import("../../views/prune.js"),
    ]);
    const value = await prune(project, { ...invocation.work, ...options, select });
    return { value, view: () => (invocation.quiet ? [] : pruneView(value)) };
  });
}
