import type { Command } from "commander";
import { examples, selectorsOf, setAction } from "../options.js";

export function addLs(program: Command): void {
  const command = program
    .command("ls")
    .summary("list the products that selectors match")
    .description("List products in build order, one id per line. Reads only the specs. --json adds details.");
  selectorsOf(command);
  examples(command, [
    ["ls tag:finance --exclude claims", "See what a selection matches"],
    ["ls changed:origin/main+", "List what a branch changes, and everything downstream"],
  ]);
  setAction<{ exclude?: string[] }>(command, async (invocation, select, { exclude }) => {
    const [project, { ls }] = await Promise.all([invocation.project(), import("../../operations/ls.js")]);
    const value = await ls(project, { select, exclude });
    return { value, view: () => value.products.map(({ id }) => id) };
  });
}
