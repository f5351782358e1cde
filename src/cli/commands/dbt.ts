import { relative } from "node:path";
import type { Command } from "commander";
import { count } from "../../base/words.js";
import { EXIT } from "../exit-code.js";
import { examples, setAction } from "../options.js";

export function addDbt(program: Command): void {
  const command = program.command("dbt").summary("import a dbt project").description("Import a dbt project.");
  examples(command, [
    ["dbt import target/manifest.json", "Write specs beside the dbt project's files"],
    ["dbt import target/manifest.json -C ../shop", "Write them to another folder"],
  ]);

  const importCommand = command
    .command("import")
    .description("write a project from a manifest; exits with 1 if a model or a check cannot be converted")
    .argument("<manifest>", "the manifest.json that `dbt compile` wrote");
  setAction(importCommand, async ({ options: { directory }, quiet }, [file = ""]) => {
    const [{ dbtImport }, { notesView }] = await Promise.all([
      import("../../operations/dbt-import.js"),
      import("../../views/conversion-notes.js"),
    ]);
    const value = await dbtImport(file, { directory });
    const folder = relative(".", value.root) || "this folder";
    const summary = `Imported ${count(value.products.length, "product")} into ${folder}.`;
    const view = (): string[] => [...notesView(value.notes, quiet), ...value.warnings, ...(quiet ? [] : [summary])];
    return { value, view, exitCode: value.complete ? EXIT.ok : EXIT.refused };
  });
}
