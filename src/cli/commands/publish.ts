import type { Command } from "commander";
import {
  businessDateOption,
  examples,
  perform,
  publishingOptions,
  revealOption,
  SELECTORS,
  sourceOption,
} from "../options.js";

interface Options {
  businessDate?: string;
  source?: Record<string, string>;
  force?: boolean;
  afresh?: boolean;
  allowFuture?: boolean;
  wait?: number;
  reveal?: boolean;
}

export function addPublish(program: Command): void {
  const command = program
    .command("publish")
    .description("check products, commit their releases and deliver them")
    .argument("[selectors...]", `${SELECTORS}; default: those with outputs`)
    .addOption(businessDateOption())
    .addOption(sourceOption())
    .addOption(revealOption());
  publishingOptions(command);
  examples(command, [
    ["publish --business-date 2026-10-02", "Publish, or correct, one date"],
    ["publish --business-date due --quiet", "For cron: the date that the SLA expects, and silence on success"],
    ["publish +monthly_performance --business-date today", "Release the upstream products too"],
  ]);
  perform<Options>(command, async (invocation, select, { source, reveal, ...options }) => {
    const [project, { publish }, { runOutcome }] = await Promise.all([
      invocation.project(),
      import("../../operations/publish.js"),
      import("../run-outcome.js"),
    ]);
    return runOutcome(
      invocation,
      project.settings,
      await publish(project, { ...invocation.work, ...options, select, sources: source }),
      reveal,
    );
  });
}
