import { type Command, Option } from "commander";
import { junitOption, withJunit } from "../junit-option.js";
import { businessDateOption, examples, perform, revealOption, SELECTORS, sourceOption } from "../options.js";

interface Options {
  businessDate?: string;
  source?: Record<string, string>;
  out?: string;
  junit?: string;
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
    .addOption(junitOption())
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
  perform<Options>(command, async (invocation, select, { businessDate, source, out, junit, reveal }) => {
    const request = { command: "run", file: junit, others: [...Object.values(source ?? {}), ...(out ? [out] : [])] };
    const report = await withJunit(invocation, request, import("../../operations/run.js"), ({ run }, project) =>
      run(project, { ...invocation.work, select, businessDate, sources: source, out: invocation.destination(out) }),
    );
    const [{ settings }, { runOutcome }] = await Promise.all([invocation.project(), import("../run-outcome.js")]);
    return { ...runOutcome(invocation, settings, report, reveal), tookStdout: out === "-" };
  });
}
