import { type Command, Option } from "commander";
import { DataRaftError } from "../../base/errors.js";
import { EXIT, exitCodeOf } from "../exit-code.js";
import { businessDateOption, examples, revealOption, selectorsOf, setAction, wholeNumber } from "../options.js";

interface Options {
  businessDate?: string;
  exclude?: string[];
  format: string;
  limit?: number;
  reveal?: boolean;
}

export function addPlan(program: Command): void {
  const format = new Option("--format <format>", "the output format; markdown suits a pull request");
  const command = program
    .command("plan")
    .summary("show what the specs would change, row by row")
    .description(
      "Build the products that have changed since their current releases, and show their contract changes, " +
        "failing checks and row differences. Writes nothing. Exits with 1 if a change is breaking or a product is " +
        "blocked.",
    )
    .addOption(businessDateOption())
    .addOption(format.choices(["text", "markdown"]).default("text"))
    .option("--limit <n>", "how many added, removed and changed rows to show (default: 5 of each)", wholeNumber)
    .addOption(revealOption());
  selectorsOf(command);
  examples(command, [
    ["plan --env prod", "Try the specs on production's data"],
    ["plan --env prod --format markdown > plan.md", "Write a comment for a pull request"],
  ]);
  setAction<Options>(command, async (invocation, select, { format: chosen, ...options }) => {
    const isMarkdown = chosen === "markdown";
    if (isMarkdown && (invocation.options.json || options.reveal)) {
      const other = options.reveal ? "--reveal" : "--json";
      throw new DataRaftError("usage", `--format markdown cannot be used with ${other}.`, "Use only one.");
    }
    const [project, { plan }, { planView }, { planMarkdown }] = await Promise.all([
      invocation.project(),
      import("../../operations/plan.js"),
      import("../../views/plan.js"),
      import("../../views/plan-markdown.js"),
    ]);
    const value = await plan(project, { ...invocation.work, ...options, select });
    const isBreaking = value.products.some(({ changes }) => changes.some(({ severity }) => severity === "breaking"));
    return {
      value,
      view: () => (isMarkdown ? planMarkdown(value) : planView(value, invocation.quiet)),
      exitCode: Math.max(exitCodeOf(value), isBreaking ? EXIT.refused : EXIT.ok),
    };
  });
}
