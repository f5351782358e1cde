import { type Command, Option } from "commander";
import { businessDateOption, examples, setAction, sourceOption, wholeNumber } from "../options.js";

interface Options {
  format: "table" | "csv" | "json";
  limit?: number;
  out?: string;
  build?: boolean;
  businessDate?: string;
  source?: Record<string, string>;
}

export function addQuery(program: Command): void {
  const command = program
    .command("query")
    .description("run a read-only SQL query on releases")
    .argument("<sql>", 'the query; the table PRODUCT is the current release, and "PRODUCT@v3" is a specific release')
    .addOption(
      new Option("--format <format>", "the output format; csv and json include every row")
        .choices(["table", "csv", "json"])
        .default("table"),
    )
    .option("--limit <n>", "how many rows to show in the table format (default: 100)", wholeNumber)
    .option("--out <file>", "write all rows to this file instead of printing them")
    .option("--build", "build the products from their current inputs, instead of reading their releases")
    .addOption(businessDateOption())
    .addOption(sourceOption());
  examples(command, [
    ['query "select region, sum(outstanding) from monthly_performance group by all"', "Query the current release"],
    [`query 'from "monthly_performance@v1"' --format csv`, "Print all rows of an earlier release as CSV"],
    ['query --build "from monthly_performance"', "Query a product without publishing it"],
  ]);
  setAction<Options>(command, async (invocation, [sql = ""], { format, limit, out, build, businessDate, source }) => {
    const [project, { query }, { queryView }, { jsonArray }] = await Promise.all([
      invocation.project(),
      import("../../operations/query.js"),
      import("../../views/query.js"),
      import("../json-array.js"),
    ]);
    const { json } = invocation.options;
    const array = !out && (json || format === "json") ? jsonArray(json ? "rows" : undefined) : undefined;
    const destination = array?.lines ?? invocation.destination(out ?? (format === "csv" ? "-" : undefined));
    const value = await query(project, sql, {
      ...invocation.work,
      limit,
      build,
      businessDate,
      sources: source,
      out: destination,
      format: array ? "jsonl" : "csv",
    });
    const { releases, columns, warnings } = value;
    await array?.end({ releases, columns });
    return {
      value: array ? undefined : { releases, columns, out, warnings },
      warnings,
      view: () => (destination ? [] : queryView(value)),
    };
  });
}
