import { Command, CommanderError } from "commander";
import { VERSION } from "../base/version.js";
import { addAdapter } from "./commands/adapter.js";
import { addBackfill } from "./commands/backfill.js";
import { addCompletion } from "./commands/completion.js";
import { addContract } from "./commands/contract.js";
import { addDbt } from "./commands/dbt.js";
import { addDiff } from "./commands/diff.js";
import { addDocs } from "./commands/docs.js";
import { addHistory } from "./commands/history.js";
import { addImpact } from "./commands/impact.js";
import { addInit } from "./commands/init.js";
import { addInspect } from "./commands/inspect.js";
import { addLifecycle } from "./commands/lifecycle.js";
import { addLineage } from "./commands/lineage.js";
import { addLs } from "./commands/ls.js";
import { addLsp } from "./commands/lsp.js";
import { addMeasure } from "./commands/measure.js";
import { addOdcs } from "./commands/odcs.js";
import { addPlan } from "./commands/plan.js";
import { addProfile } from "./commands/profile.js";
import { addPrune } from "./commands/prune.js";
import { addPublish } from "./commands/publish.js";
import { addQuery } from "./commands/query.js";
import { addReport } from "./commands/report.js";
import { addRetry } from "./commands/retry.js";
import { addRollback } from "./commands/rollback.js";
import { addRows } from "./commands/rows.js";
import { addRun } from "./commands/run.js";
import { addSla } from "./commands/sla.js";
import { addStatus } from "./commands/status.js";
import { addStore } from "./commands/store.js";
import { addTest } from "./commands/test.js";
import { addUi } from "./commands/ui.js";
import { addValidate } from "./commands/validate.js";
import { addVerify } from "./commands/verify.js";
import { addVariable, examples, memorySize } from "./options.js";
import { printFailure, watchOutput } from "./output.js";

const EXIT_CODES = `
Exit codes:
  0  success
  1  a check, policy, test or verification failed, an SLA was missed, or a
     change is breaking
  2  invalid spec or invalid command line
  3  could not run: a missing source, an I/O error, an interruption, or timed
     out waiting for a lock
  4  a release was committed, but not delivered to every port`;

const program = new Command("dataraft")
  .description("Check data products against their contracts, publish immutable releases, and record every run.")
  .version(VERSION)
  .option("-C, --directory <dir>", "start looking for the project in this folder")
  .option("--env <name>", "the environment to use (default: DATARAFT_ENV, or else default_environment)")
  .option("--var <name=value>", "override a variable of dataraft.yaml (repeatable)", addVariable)
  .option("--json", "print the result or the error as JSON")
  .option("-q, --quiet", "print only warnings and failures")
  .option("--memory-limit <size>", "engine memory, such as 512MB; above it, data spills to disk", memorySize)
  .configureHelp({
    showGlobalOptions: true,
    // Without "[options]", the list of commands fits in 80 columns.
    subcommandTerm: (command) => `${command.name()} ${command.usage()}`.replace(" [options]", ""),
  })
  .configureOutput({ outputError: () => undefined })
  .exitOverride();

program.commandsGroup("Build and publish:");
for (const add of [addInit, addValidate, addLs, addRun, addTest, addPublish, addRetry, addBackfill, addAdapter])
  add(program);
program.commandsGroup("Monitor and debug:");
for (const add of [addStatus, addInspect, addRows, addProfile, addHistory, addSla, addLineage, addVerify]) add(program);
program.commandsGroup("Manage changes:");
for (const add of [addContract, addPlan, addImpact, addDiff, addLifecycle, addRollback, addPrune, addStore])
  add(program);
program.commandsGroup("Query and share:");
for (const add of [addQuery, addMeasure, addReport, addDocs, addOdcs, addDbt]) add(program);
program.commandsGroup("Terminal and editor tools:");
for (const add of [addUi, addCompletion, addLsp]) add(program);

examples(program, [
  ["init --from delivery.csv", "Create a product from a file"],
  ["run", "Dry run: build and check every product, but publish nothing"],
  ["publish --business-date today", "Publish the products that have outputs"],
  ["publish --help", "Show the options of one command"],
]).addHelpText("after", EXIT_CODES);

watchOutput();
// Otherwise Node frees the engine and its own heap piece by piece, which the system does faster.
process.once("beforeExit", () => process.exit());
program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode) {
    const [message = "", hint] =
      error.code === "commander.help" ? ["Name a command."] : error.message.replace(/^error: /, "").split("\n");
    const command = program.commands.find((known) => known.name() === program.args[0])?.name();
    const remedy = hint?.replace(/^\(|\)$/g, "") ?? `See \`dataraft ${command ? `${command} ` : ""}--help\`.`;
    printFailure({ kind: "usage", message, remedy }, process.argv.includes("--json"));
  }
});
