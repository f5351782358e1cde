import { relative } from "node:path";
import type { Command } from "commander";
import { exitCodeOf } from "../exit-code.js";
import { examples, perform } from "../options.js";

interface Options {
  from?: string[];
  encoding?: string;
}

function forShell(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function addInit(program: Command): void {
  const command = program
    .command("init")
    .description("start a project, or make checked products of files")
    .option("--from <files...>", "a product for each, with the settings and types that all its rows support")
    .option("--encoding <name>", "of those files, such as windows-1252 (default: UTF-8)");
  examples(command, [
    ["init -C shop", "A small project that runs and publishes"],
    ["init --from orders.csv customers.csv", "A product for each file, in this project or a new one"],
  ]);
  perform<Options>(command, async ({ work, options: { directory }, quiet }, _, options) => {
    const [{ init }, { initView }] = await Promise.all([
      import("../../operations/init.js"),
      import("../../views/init.js"),
    ]);
    const value = await init({ ...work, ...options, directory });
    const folder = relative(".", value.root);
    const next = directory && folder ? `dataraft -C ${forShell(directory)}` : "dataraft";
    return { value, exitCode: exitCodeOf(value.run), view: () => initView(value, folder && `${folder}/`, next, quiet) };
  });
}
