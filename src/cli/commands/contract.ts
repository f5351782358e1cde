import type { Command } from "commander";
import { examples, setAction } from "../options.js";

export function addContract(program: Command): void {
  const command = program
    .command("contract")
    .summary("print or save a product's contract")
    .description("Print a product's contract. Without one of its own, it is inferred from the SQL. Reads no data.")
    .argument("<product>", "the id of a product")
    .option("--write", "save the inferred contract in the product's spec");
  examples(command, [
    ["contract revenue", "Show the columns and types that revenue.sql gives"],
    ["contract revenue --write", "Make them the product's own contract"],
  ]);
  setAction<{ write?: boolean }>(command, async (invocation, [id = ""], { write }) => {
    const [{ contract }, { contractView }] = await Promise.all([
      import("../../operations/contract.js"),
      import("../../views/contract.js"),
    ]);
    const value = await contract(invocation.options.directory ?? ".", id, { ...invocation.loadOptions, write });
    return { value, view: () => contractView(value, invocation.quiet) };
  });
}
