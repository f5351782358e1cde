import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { examples, selectorsOf, setAction } from "../options.js";

export function addVerify(program: Command): void {
  const command = program
    .command("verify")
    .summary("check the integrity of releases and outputs")
    .description(
      "Check that stored releases, and the files and tables that ports wrote, have not changed. Exits with 1 if " +
        "one is changed or unreadable, or if a release or a table is missing.",
    )
    .option("--rebuild", "also compute each incremental table anew from its stored deliveries, and compare");
  selectorsOf(command);
  examples(command, [["verify --quiet", "For cron: print only problems"]]);
  setAction<{ rebuild?: boolean; exclude?: string[] }>(command, async (invocation, select, { rebuild, exclude }) => {
    const loading = select.length || exclude ? invocation.project() : invocation.site();
    const [site, { verify }, { verifyView }] = await Promise.all([
      loading,
      import("../../operations/verify.js"),
      import("../../views/history.js"),
    ]);
    const value = await verify(site, { ...invocation.work, select, exclude, rebuild });
    const isIntact = value.releases.every(({ status }) => status === "verified" || status === "pruned");
    const isChanged = value.ports.some(({ status }) => status === "modified" || status === "missing");
    const exitCode = isIntact && !isChanged ? EXIT.ok : EXIT.refused;
    return { value, view: () => verifyView(value, invocation.quiet), exitCode };
  });
}
