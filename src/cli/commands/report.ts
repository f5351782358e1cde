import type { Command } from "commander";
import type { FreezeOptions } from "../../operations/frozen-reports.js";
import { EXIT } from "../exit-code.js";
import { actorOption, examples, metricOptions, revealOption, setAction, waitOption } from "../options.js";

async function load(): Promise<
  typeof import("../../operations/frozen-reports.js") & typeof import("../../views/metrics.js")
> {
  return { ...(await import("../../operations/frozen-reports.js")), ...(await import("../../views/metrics.js")) };
}

export function addReport(program: Command): void {
  const command = program.command("report").description("freeze metric values and verify them later");
  examples(command, [
    [
      "report freeze october --metric outstanding_total --by region",
      "Save the values with their metric definition and release",
    ],
    ["report verify october", "Check later that the values can be reproduced"],
  ]);

  const freeze = command
    .command("freeze")
    .description("save the values of approved metrics as a new report")
    .argument("<name>", "the name of the report")
    .requiredOption("--metric <id...>", "the metrics to save");
  metricOptions(freeze).addOption(actorOption()).addOption(waitOption());
  setAction<FreezeOptions & { metric: string[] }>(freeze, async (invocation, [name = ""], { metric, ...options }) => {
    const [project, { freezeReport, reportView }] = await Promise.all([invocation.project(), load()]);
    const value = await freezeReport(project, name, { ...invocation.work, ...options, metrics: metric });
    return { value, view: () => (invocation.quiet ? [] : reportView(value)) };
  });

  const show = command
    .command("show")
    .description("show the saved values without recomputing them")
    .argument("<name>", "the name of the report")
    .addOption(revealOption());
  setAction<{ reveal?: boolean }>(show, async (invocation, [name = ""], options) => {
    const [site, { showReport, reportView }] = await Promise.all([invocation.site(), load()]);
    const value = await showReport(site, name, options);
    return { value, view: () => reportView(value) };
  });

  const verify = command
    .command("verify")
    .description("recompute the values from the saved definitions and releases, and compare them")
    .argument("<name>", "the name of the report");
  setAction(verify, async (invocation, [name = ""]) => {
    const [site, { verifyReport, reportVerificationView }] = await Promise.all([invocation.site(), load()]);
    const value = await verifyReport(site, name, invocation.work);
    return {
      value,
      view: () => reportVerificationView(value, invocation.quiet),
      exitCode: value.verified ? EXIT.ok : EXIT.refused,
    };
  });

  setAction(command.command("list").description("list the frozen reports"), async (invocation) => {
    const [site, { listReports, reportListView }] = await Promise.all([invocation.site(), load()]);
    const value = await listReports(site);
    return { value, view: () => reportListView(value) };
  });
}
