import { type Command, Option } from "commander";
import { examples, perform, wholeNumber } from "../options.js";

interface Options {
  format: "table" | "csv" | "json";
  limit?: number;
  out?: string;
}

export function addQuery(program: Command): void {
  const command = program
    .command("query")
    .description("read-only SQL over releases")
    .argument("<sql>", 'X is a current release, and "X@v3" another')
    .addOption(
      new Option("--format <format>", "csv and json have every row").choices(["table", "csv", "json"]).default("table"),
    )
    .option("--limit <n>", "how many rows a table shows (default: 100)", wholeNumber)
    .option("--out <file>", "write every row to this file instead");
  examples(command, [
    ['query "select region, sum(outstanding) from monthly_performance group by all"', "Over the current release"],
    [`query 'from "monthly_performance@v1"' --format csv`, "An earlier one, whole"],
  ]);
  perform<Options>(command, async (invocation, [sql = ""], { format, limit, out }) => {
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
      out: destination,
      format: array ? "jsonl" : "csv",
    });
    const { releases, columns } = value;
    await array?.end({ releases, columns });
    return { value: array ? undefined : { releases, columns, out }, view: () => (destination ? [] : queryView(value)) };
  });
}
