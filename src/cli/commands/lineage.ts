import { type Command, Option } from "commander";
import { DataRaftError } from "../../base/errors.js";
import { examples, perform } from "../options.js";

interface Options {
  downstream?: boolean;
  column?: string;
  format: "tree" | "mermaid" | "dot";
}

export function addLineage(program: Command): void {
  const command = program
    .command("lineage")
    .description("what a product is made from, down to files")
    .argument("[product]", "X, or a release: X@v3; default: the whole project")
    .option("--column <name>", "follow one column through joins, aggregates and SQL")
    .option("--downstream", "what is made from it instead")
    .addOption(new Option("--format <format>", "how to draw it").choices(["tree", "mermaid", "dot"]).default("tree"));
  examples(command, [
    ["lineage monthly_performance", "From the specs; no data is read"],
    ["lineage monthly_performance --column outstanding", "Which delivered columns make this figure"],
    ["lineage policies --downstream --format mermaid", "A diagram for a pull request"],
  ]);
  perform<Options>(command, async (invocation, [product], { column, downstream, format }) => {
    if (column !== undefined) {
      if (product === undefined)
        throw new DataRaftError("usage", "--column needs a product.", "Name the one whose column it is.");
      const [project, { columnLineage }, { columnLineageView }] = await Promise.all([
        invocation.project(),
        import("../../operations/column-lineage.js"),
        import("../../views/column-lineage.js"),
      ]);
      const value = columnLineage(project, product, column, { downstream });
      return { value, view: () => columnLineageView(value, format) };
    }
    const [project, { lineage }, { lineageViews }] = await Promise.all([
      invocation.project(),
      import("../../operations/lineage.js"),
      import("../../views/lineage.js"),
    ]);
    const value = lineage(project, product, { downstream });
    return { value, view: () => lineageViews[format](value) };
  });
}
