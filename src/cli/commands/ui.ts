import type { Command } from "commander";
import { DataRaftError } from "../../base/errors.js";
import { examples, revealOption, setAction } from "../options.js";

export function addUi(program: Command): void {
  const command = program
    .command("ui")
    .description("open a live, read-only terminal dashboard")
    .addOption(revealOption());
  examples(command, [["ui", "Browse each product's status, checks, rows, ports, SLA and releases"]]);
  setAction<{ reveal?: boolean }>(command, async (invocation, _, { reveal }) => {
    const { json, directory = "." } = invocation.options;
    if (json || !process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb")
      throw new DataRaftError(
        "usage",
        json ? "The dashboard has no JSON output." : "The dashboard needs a terminal.",
        `Run \`dataraft status${json ? " --json" : ""}\` for the same information.`,
      );
    // The progress display would draw over the dashboard.
    await invocation.close();
    const { runDashboard } = await import("../dashboard.js");
    await runDashboard(directory, { ...invocation.work, onProgress: undefined, reveal }, invocation.loadOptions);
    return { value: undefined, view: () => [] };
  });
}
