import type { Command } from "commander";
import type { ConversionNote } from "../../conversion/notes.js";
import { EXIT } from "../exit-code.js";
import { examples, setAction } from "../options.js";
import { print } from "../output.js";

/** Notes go to stderr, so that the YAML on stdout can be redirected to a file. */
async function printNotes(notes: readonly ConversionNote[], quiet: boolean): Promise<void> {
  const { notesView } = await import("../../views/conversion-notes.js");
  print(notesView(notes, quiet), process.stderr);
}

function linesOf(yaml: string): string[] {
  return yaml.split("\n").slice(0, -1);
}

export function addOdcs(program: Command): void {
  const command = program
    .command("odcs")
    .summary("import or export ODCS data contracts")
    .description("Import or export data contracts in the Open Data Contract Standard (ODCS).");
  examples(command, [
    ["odcs import orders.odcs.yaml > specs/orders.yaml", "Import a producer's contract"],
    ["odcs export policies > policies.odcs.yaml", "Export a contract for other tools"],
  ]);

  const importCommand = command
    .command("import")
    .description("print an ODCS 3.0 to 3.2 contract as specs; exits with 1 if a check or a column cannot be converted")
    .argument("<file>", "the ODCS file");
  setAction(importCommand, async (invocation, [file = ""]) => {
    const { odcsImport } = await import("../../operations/odcs-import.js");
    const value = await odcsImport(file);
    await printNotes(value.notes, invocation.quiet);
    return { value, view: () => linesOf(value.specs), exitCode: value.complete ? EXIT.ok : EXIT.refused };
  });

  const exportCommand = command
    .command("export")
    .description("print a product or a contract as ODCS 3.1.0")
    .argument("<product>", "the id of a product or, if no product has that id, of a contract");
  setAction(exportCommand, async (invocation, [id = ""]) => {
    const [project, { odcsExport }] = await Promise.all([
      invocation.project(),
      import("../../operations/odcs-export.js"),
    ]);
    const value = await odcsExport(project, id);
    await printNotes(value.notes, invocation.quiet);
    return { value, view: () => linesOf(value.odcs) };
  });
}
