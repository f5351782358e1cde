import type { Command } from "commander";
import type { PublishOptions } from "../../operations/publish.js";
import { junitOption, withJunit } from "../junit-option.js";
import {
  businessDateOption,
  examples,
  PUBLISHED_SELECTORS,
  publishingOptions,
  revealOption,
  selectorsOf,
  setAction,
  sourceOption,
} from "../options.js";

interface Options extends Omit<PublishOptions, "sources"> {
  source?: Record<string, string>;
  junit?: string;
  reveal?: boolean;
}

export function addPublish(program: Command): void {
  const command = program
    .command("publish")
    .summary("build, check, release and deliver products")
    .description(
      "Build and check products, commit an immutable release of each, and deliver it to the product's output " +
        "ports. Publishing is idempotent: if nothing has changed for the business date, no new release is " +
        "created. For a dry run, use `dataraft run`.",
    )
    .addOption(businessDateOption())
    .addOption(sourceOption())
    .addOption(junitOption())
    .addOption(revealOption());
  publishingOptions(command);
  selectorsOf(command, PUBLISHED_SELECTORS);
  examples(command, [
    ["publish --business-date 2026-10-02", "Publish one date, or correct it"],
    ["publish --business-date due --quiet", "For cron: publish the date that is due, and print only problems"],
    ["publish +monthly_performance --business-date today", "Also publish the upstream products"],
    ["publish payments+ --business-date 2026-10-01", "Correct an earlier date, and bring the consumers up to date"],
  ]);
  setAction<Options>(command, async (invocation, select, { source, junit, reveal, ...options }) => {
    invocation.hookCommand = "publish";
    const request = { command: "publish", file: junit, others: Object.values(source ?? {}) };
    const { runOutcome } = await import("../run-outcome.js");
    return runOutcome(invocation, reveal, (work) =>
      withJunit(invocation, request, import("../../operations/publish.js"), ({ publish }, project) =>
        publish(project, { ...work, ...options, select, sources: source }),
      ),
    );
  });
}
