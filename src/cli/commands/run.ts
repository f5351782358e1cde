import { type Command, Option } from "commander";
import { businessDateOption, examples, perform, revealOption, SELECTORS, sourceOption } from "../options.js";

interface Options {
  businessDate?: string;
  source?: Record<string, string>;
  out?: string;
  reveal?: boolean;
}

export function addRun(program: Command): void {
  const command = program
    .command("run")
    .description("build and check products; write no release and no port")
    .argument("[selectors...]", `${SELECTORS}; default: all`)
    .addOption(businessDateOption())
    .addOption(sourceOption())
    .option("--out <file>", "keep one product's accepted rows; - is CSV on stdout")
    .addOption(revealOption())
    // So that a `publish` line can be tried as it stands.
    .addOption(new Option("--allow-future").hideHelp());
  examples(command, [
    ["run", "Check everything"],
    [
      "run policies+ --source policies=fixtures/bad/policies.csv",
      "Try a delivery on a product and all that depends on it",
    ],
    ["run monthly_performance --out -", "See a product's rows"],
  ]);
  perform<Options>(command, async (invocation, select, { businessDate, source, out, reveal }) => {
    const [project, { run }, { runOutcome }] = await Promise.all([
      invocation.project(),
      import("../../operations/run.js"),
      import("../run-outcome.js"),
    ]);
    const report = await run(project, {
      ...invocation.work,
      select,
      businessDate,
      sources: source,
      out: invocation.destination(out),
    });
    return { ...runOutcome(invocation, project.settings, report, reveal), tookStdout: out === "-" };
  });
}
