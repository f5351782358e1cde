import type { Command } from "commander";
import { examples, revealOption, setAction, wholeNumber } from "../options.js";

interface Options {
  check?: string;
  run?: string;
  limit?: number;
  out?: string;
  reveal?: boolean;
}

export function addRows(program: Command): void {
  const command = program
    .command("rows")
    .summary("show the rows that failed a check")
    .description("Show the rows that failed a check, caused a warning or were quarantined.")
    .argument("<product>", "PRODUCT (the last run that checked it), or a release: PRODUCT@v3")
    .option("--check <name>", "show only the rows that failed this check")
    .option("--run <id>", "show the rows from this run")
    .option("--limit <n>", "how many rows to show (default: 20, or 100 with --json)", wholeNumber)
    .option("--out <file>", "write all failing rows, with the reasons, to this file; use - for CSV on stdout")
    .addOption(revealOption());
  examples(command, [
    ["rows policies", "Show the first failing rows, with their file and row number"],
    ["rows policies --out returned.csv", "Write a file to send to the data producer"],
  ]);
  setAction<Options>(command, async (invocation, [product = ""], { out, limit, ...options }) => {
    const [project, { rows }, { rowsView }] = await Promise.all([
      invocation.project(),
      import("../../operations/rows.js"),
      import("../../views/rows.js"),
    ]);
    const shown = limit ?? (invocation.options.json ? undefined : 20);
    const value = await rows(project, product, {
      ...invocation.work,
      ...options,
      limit: shown,
      out: invocation.destination(out),
    });
    return {
      value,
      warnings: value.warnings,
      view: () => (out && invocation.quiet ? [] : rowsView(value, out === "-" ? "stdout" : out)),
      usedStdout: out === "-",
    };
  });
}
