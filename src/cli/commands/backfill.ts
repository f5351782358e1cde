import type { Command } from "commander";
import type { BackfillOptions } from "../../operations/backfill.js";
import { EXIT, exitCodeOf } from "../exit-code.js";
import { examples, publishingOptions, setAction } from "../options.js";

export function addBackfill(program: Command): void {
  const command = program
    .command("backfill")
    .summary("publish a range of business dates")
    .description(
      "Publish each business date in a range, oldest first. If the product has an SLA, only its due dates are " +
        "published. A backfill is idempotent: unchanged dates get no new release, so you can run it again to " +
        "resume.",
    )
    .argument("<product>", "the id of the product")
    .option("--from <date>", "the first business date")
    .option("--to <date>", "the last business date: YYYY-MM-DD, today, yesterday or due")
    .option("--stale", "publish the dates that a correction upstream has made stale, with or without a range")
    .option("--keep-going", "continue with the next date when one fails");
  publishingOptions(command);
  examples(command, [
    ["backfill payments --from 2026-01-01 --to yesterday", "Publish all dates up to yesterday"],
    ["backfill totals --stale", "Carry corrections to the earlier dates"],
  ]);
  setAction<BackfillOptions>(command, async (invocation, [product = ""], options) => {
    invocation.hookCommand = "backfill";
    const [project, { backfill }, { backfillView }] = await Promise.all([
      invocation.project(),
      import("../../operations/backfill.js"),
      import("../../views/backfill.js"),
    ]);
    const value = await backfill(project, product, { ...invocation.work, ...options });
    const wasInterrupted = invocation.work.signal?.aborted && value.remaining.length;
    const exitCode = value.runs.reduce<number>(
      (highest, run) => Math.max(highest, exitCodeOf(run)),
      wasInterrupted ? EXIT.unavailable : EXIT.ok,
    );
    return { value, view: () => backfillView(product, value, invocation.quiet), exitCode, warnings: value.warnings };
  });
}
