import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { examples, perform, SELECTORS } from "../options.js";

export function addImpact(program: Command): void {
  const command = program
    .command("impact")
    .description("what today's specs would change for consumers; exits 1 if a change is breaking")
    .argument("[selectors...]", `${SELECTORS}; default: all`)
    .option("--against <git-ref>", "compare with this commit, not with the current releases");
  examples(command, [
    ["impact", "Before publishing a changed spec"],
    ["impact --against origin/main", "To gate a pull request"],
  ]);
  perform<{ against?: string }>(command, async (invocation, select, { against }) => {
    const [project, { impact }, { impactView }] = await Promise.all([
      invocation.project(),
      import("../../operations/impact.js"),
      import("../../views/impact.js"),
    ]);
    const value = impact(project, { select, against });
    const isBreaking = value.changes.some(({ severity }) => severity === "breaking");
    return { value, view: () => impactView(value, invocation.quiet), exitCode: isBreaking ? EXIT.refused : EXIT.yes };
  });
}
