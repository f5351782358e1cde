import { type Command, Option } from "commander";
import { examples, perform } from "../options.js";

interface Options {
  downstream?: boolean;
  format: "tree" | "mermaid" | "dot";
}

export function addLineage(program: Command): void {
  const command = program
    .command("lineage")
    .description("what a product is made from, down to files")
    .argument("[product]", "X, or a release: X@v3; default: the whole project")
    .option("--downstream", "what is made from it instead")
    .addOption(new Option("--format <format>", "how to draw it").choices(["tree", "mermaid", "dot"]).default("tree"));
  examples(command, [
    ["lineage monthly_performance", "From the specs; no data is read"],
    ["lineage policies --downstream --format mermaid", "A diagram for a pull request"],
  ]);
  perform<Options>(command, async (invocation, [product], { downstream, format }) => {
    const [project, { lineage }, { lineageViews }] = await Promise.all([
      invocation.project(),
      import("../../operations/lineage.js"),
      import("../../views/lineage.js"),
    ]);
    const value = lineage(project, product, { downstream });
    return { value, view: () => lineageViews[format](value) };
  });
}
