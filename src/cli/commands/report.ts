import type { Command } from "commander";
import type { FreezeOptions } from "../../operations/frozen-reports.js";
import { EXIT } from "../exit-code.js";
import { actorOption, examples, perform, revealOption, sliceOptions, waitOption } from "../options.js";

async function load(): Promise<
  typeof import("../../operations/frozen-reports.js") & typeof import("../../views/metrics.js")
> {
  return { ...(await import("../../operations/frozen-reports.js")), ...(await import("../../views/metrics.js")) };
}

export function addReport(program: Command): void {
  const command = program.command("report").description("freeze figures, show them as they were, and prove them");
  examples(command, [
    [
      "report freeze october --metric outstanding_total --by region",
      "Keep the values with their definition and release",
    ],
    ["report verify october", "Months later: compute them again"],
  ]);

  const freeze = command
    .command("freeze")
    .description("store approved metrics' values under a new name")
    .argument("<name>")
    .requiredOption("--metric <id...>", "one or more");
  sliceOptions(freeze).addOption(actorOption()).addOption(waitOption());
  perform<FreezeOptions & { metric: string[] }>(freeze, async (invocation, [name = ""], { metric, ...options }) => {
    const [project, { freezeReport, reportView }] = await Promise.all([invocation.project(), load()]);
    const value = await freezeReport(project, name, { ...invocation.work, ...options, metrics: metric });
    return { value, view: () => (invocation.quiet ? [] : reportView(value)) };
  });

  const show = command
    .command("show")
    .description("the stored values; nothing is computed")
    .argument("<name>")
    .addOption(revealOption());
  perform<{ reveal?: boolean }>(show, async (invocation, [name = ""], options) => {
    const [site, { showReport, reportView }] = await Promise.all([invocation.site(), load()]);
    const value = showReport(site, name, options);
    return { value, view: () => reportView(value) };
  });

  const verify = command
    .command("verify")
    .description("replay the stored definitions on their releases")
    .argument("<name>");
  perform(verify, async (invocation, [name = ""]) => {
    const [site, { verifyReport, reportVerificationView }] = await Promise.all([invocation.site(), load()]);
    const value = await verifyReport(site, name, invocation.work);
    return {
      value,
      view: () => reportVerificationView(value, invocation.quiet),
      exitCode: value.verified ? EXIT.yes : EXIT.refused,
    };
  });

  perform(command.command("list").description("every frozen report"), async (invocation) => {
    const [site, { listReports, reportListView }] = await Promise.all([invocation.site(), load()]);
    const value = listReports(site);
    return { value, view: () => reportListView(value) };
  });
}
