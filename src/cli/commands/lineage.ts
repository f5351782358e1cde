import { type Command, Option } from "commander";
import { DataRaftError } from "../../base/errors.js";
import { examples, setAction } from "../options.js";

interface Options {
  downstream?: boolean;
  column?: string;
  format: "tree" | "mermaid" | "dot";
}

export function addLineage(program: Command): void {
  const command = program
    .command("lineage")
    .description("show the dependency graph (DAG) of products")
    .argument("[product]", "PRODUCT, or a release: PRODUCT@v3 (default: the whole project)")
    .option("--column <name>", "show column-level lineage: trace one column through joins, aggregates and SQL")
    .option("--downstream", "show what depends on the product, instead of what it depends on")
    .addOption(new Option("--format <format>", "output format").choices(["tree", "mermaid", "dot"]).default("tree"));
  examples(command, [
    ["lineage monthly_performance", "Show the upstream products and source files; reads no data"],
    ["lineage monthly_performance --column outstanding", "Find the source columns that a column is computed from"],
    ["lineage policies --downstream --format mermaid", "Draw a diagram for a pull request"],
  ]);
  setAction<Options>(command, async (invocation, [product], { column, downstream, format }) => {
    if (column !== undefined) {
      if (product === undefined)
        throw new DataRaftError("usage", "--column needs a product.", "Name the product that has this column.");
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
    const value = await lineage(project, product, { downstream });
    return { value, view: () => lineageViews[format](value) };
  });
}
