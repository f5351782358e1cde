import type { Command } from "commander";
import type { BackfillOptions } from "../../operations/backfill.js";
import { EXIT, exitCodeOf } from "../exit-code.js";
import { examples, PUBLISHED_SELECTORS, publishingOptions, selectorsOf, setAction } from "../options.js";

export function addBackfill(program: Command): void {
  const command = program
    .command("backfill")
    .summary("publish a range of business dates")
    .description(
      "Publish each business date in a range, oldest first. If a product has an SLA, only its due dates are " +
        "published. A backfill is idempotent: unchanged dates get no new release, so you can run it again to " +
        "resume.",
    )
    .option("--from <date>", "the first business date")
    .option("--to <date>", "the last business date: YYYY-MM-DD, today, yesterday or due")
    .option("--stale", "publish the dates that a correction upstream has made stale, with or without a range")
    .option("--keep-going", "continue with the next date when one fails");
  publishingOptions(command);
  selectorsOf(command, PUBLISHED_SELECTORS);
  examples(command, [
    ["backfill payments --from 2026-01-01 --to yesterday", "Publish all dates up to yesterday"],
    ["backfill --stale", "Carry corrections to the earlier dates"],
  ]);
  setAction<BackfillOptions>(command, async (invocation, select, options) => {
    invocation.hookCommand = "backfill";
    const [project, { backfill }, { backfillView }] = await Promise.all([
      invocation.project(),
      import("../../operations/backfill.js"),
      import("../../views/backfill.js"),
    ]);
    const value = await backfill(project, select, { ...invocation.work, ...options });
    const wasInterrupted = invocation.work.signal?.aborted && value.remaining.length;
    const exitCode = value.runs.reduce<number>(
      (highest, run) => Math.max(highest, exitCodeOf(run)),
      wasInterrupted ? EXIT.unavailable : EXIT.ok,
    );
    return { value, view: () => backfillView(value, invocation.quiet), exitCode, warnings: value.warnings };
  });
}
