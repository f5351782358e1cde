import { relative } from "node:path";
import { type Command, Option } from "commander";
import { exitCodeOf } from "../exit-code.js";
import { examples, perform } from "../options.js";

interface Options {
  from?: string[];
  encoding?: string;
  editors?: boolean;
}

function forShell(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function folderOf(root: string): string {
  const folder = relative(".", root);
  return folder && `${folder}/`;
}

export function addInit(program: Command): void {
  const command = program
    .command("init")
    .description("start a project, or make checked products of files")
    .option("--from <files...>", "a product for each, with the settings and types that all its rows support")
    .option("--encoding <name>", "of those files, such as windows-1252 (default: UTF-8)")
    .addOption(
      new Option("--editors", "only set up, or refresh, the schemas that editors complete from").conflicts([
        "from",
        "encoding",
      ]),
    );
  examples(command, [
    ["init -C shop", "A small project that runs and publishes"],
    ["init --from orders.csv customers.csv", "A product for each file, in this project or a new one"],
    ["init --editors", "Completion in editors, for a project that exists"],
  ]);
  perform<Options>(command, async ({ work, options: { directory }, quiet }, _, options) => {
    const [{ init }, { initView, editorsView }] = await Promise.all([
      import("../../operations/init.js"),
      import("../../views/init.js"),
    ]);
    if (options.editors) {
      const setup = (await import("../../operations/starting/editors.js")).setUpEditors(directory);
      return { value: setup, view: () => editorsView(setup, folderOf(setup.root), quiet) };
    }
    const value = await init({ ...work, ...options, directory });
    const folder = folderOf(value.root);
    const next = directory && folder ? `dataraft -C ${forShell(directory)}` : "dataraft";
    return { value, exitCode: exitCodeOf(value.run), view: () => initView(value, folder, next, quiet) };
  });
}
