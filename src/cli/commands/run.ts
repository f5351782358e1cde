import { type Command, Option } from "commander";
import { junitOption, withJunit } from "../junit-option.js";
import {
  businessDateOption,
  examples,
  revealOption,
  selectorsOf,
  setAction,
  sourceOption,
  waitOption,
} from "../options.js";

interface Options {
  businessDate?: string;
  source?: Record<string, string>;
  exclude?: string[];
  out?: string;
  junit?: string;
  reveal?: boolean;
  wait?: number;
}

export function addRun(program: Command): void {
  const command = program
    .command("run")
    .summary("dry run: build and check, but do not publish")
    .description(
      "Build and check products in dependency (DAG) order. This is a dry run of `dataraft publish`: it records " +
        "the run, but creates no release and writes to no port.",
    )
    .addOption(businessDateOption())
    .addOption(sourceOption())
    .option("--out <file>", "write the accepted rows of one product to this file; use - for CSV on stdout")
    .addOption(junitOption())
    .addOption(revealOption())
    .addOption(waitOption())
    // Accepted and ignored, so that a `publish` command line with this option also works with `run`.
    .addOption(new Option("--allow-future").hideHelp());
  selectorsOf(command);
  examples(command, [
    ["run", "Check every product"],
    [
      "run policies+ --source policies=fixtures/bad/policies.csv",
      "Try another input file on a product and everything downstream",
    ],
    ["run monthly_performance --out -", "Print a product's rows"],
  ]);
  setAction<Options>(command, async (invocation, select, { source, out, junit, reveal, ...options }) => {
    const request = { command: "run", file: junit, others: [...Object.values(source ?? {}), ...(out ? [out] : [])] };
    const { runOutcome } = await import("../run-outcome.js");
    const outcome = await runOutcome(invocation, reveal, (work) =>
      withJunit(invocation, request, import("../../operations/run.js"), ({ run }, project) =>
        run(project, { ...work, ...options, select, sources: source, out: invocation.destination(out) }),
      ),
    );
    return { ...outcome, usedStdout: out === "-" };
  });
}
