import type { Command } from "commander";
import { DataRaftError } from "../../base/errors.js";
import { examples, perform, revealOption } from "../options.js";

export function addUi(program: Command): void {
  const command = program
    .command("ui")
    .description("a live dashboard in the terminal; it only reads")
    .addOption(revealOption());
  examples(command, [["ui", "Every product's status, and from each its checks, rows, ports, SLA and releases"]]);
  perform<{ reveal?: boolean }>(command, async (invocation, _, { reveal }) => {
    const { json, directory = "." } = invocation.options;
    if (json || !process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb")
      throw new DataRaftError(
        "usage",
        json ? "The dashboard has no JSON form." : "The dashboard needs a terminal.",
        `\`dataraft status${json ? " --json" : ""}\` gives the same answers.`,
      );
    // The progress display would draw over the dashboard.
    await invocation.close();
    const { runDashboard } = await import("../dashboard.js");
    await runDashboard(directory, { ...invocation.work, onProgress: undefined, reveal });
    return { value: undefined, view: () => [] };
  });
}
