import type { Command } from "commander";
import { examples, perform, revealOption, wholeNumber } from "../options.js";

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
    .description("the rows that failed, warned or were quarantined")
    .argument("<product>", "X for the last run that checked it, or a release: X@v3")
    .option("--check <name>", "only this check's")
    .option("--run <id>", "those of this run")
    .option("--limit <n>", "how many to show (default: 20, or 100 with --json)", wholeNumber)
    .option("--out <file>", "write them all, with their reasons; - is CSV on stdout")
    .addOption(revealOption());
  examples(command, [
    ["rows policies", "The first failing rows, with their file and row"],
    ["rows policies --out returned.csv", "A file to send back to the producer"],
  ]);
  perform<Options>(command, async (invocation, [product = ""], { out, limit, ...options }) => {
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
      view: () => (out && invocation.quiet ? [] : rowsView(value, out === "-" ? "stdout" : out)),
      tookStdout: out === "-",
    };
  });
}
