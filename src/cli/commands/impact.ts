import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { examples, selectorsOf, setAction } from "../options.js";

export function addImpact(program: Command): void {
  const command = program
    .command("impact")
    .summary("find breaking changes in the specs")
    .description(
      "Check schema evolution: compare the specs with the current releases, and show how each change affects " +
        "consumers and downstream products. Reads no data. Exits with 1 if a change is breaking.",
    )
    .option("--against <git-ref>", "compare with this git commit instead of the current releases");
  selectorsOf(command);
  examples(command, [
    ["impact", "Check a changed spec before you publish it"],
    ["impact --against origin/main", "Check a pull request in CI"],
  ]);
  setAction<{ against?: string; exclude?: string[] }>(command, async (invocation, select, options) => {
    const [project, { impact }, { impactView }] = await Promise.all([
      invocation.project(),
      import("../../operations/impact.js"),
      import("../../views/impact.js"),
    ]);
    const value = await impact(project, { ...options, select });
    const isBreaking = value.changes.some(({ severity }) => severity === "breaking");
    return { value, view: () => impactView(value, invocation.quiet), exitCode: isBreaking ? EXIT.refused : EXIT.ok };
  });
}
