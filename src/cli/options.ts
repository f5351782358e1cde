// Options and helpers that several commands share. Keep heavy imports out of this file, so that --help is fast.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Invocation, Outcome } from "./invocation.js";

const BUILD_COMMANDS = ["run", "test", "publish", "backfill", "plan"];

export const SELECTORS =
  "products: id, +id (with its upstream in the DAG), id+ (with its downstream), tag:name, group:name or changed:git-ref";

export const PUBLISHED_SELECTORS = `${SELECTORS} (default: all products that have outputs)`;

/** Adds the selectors and --exclude. */
export function selectorsOf(command: Command, description = `${SELECTORS} (default: all)`): Command {
  return command
    .argument("[selectors...]", description)
    .option(
      "--exclude <selector>",
      "leave out what this selector matches (repeatable)",
      (selector: string, earlier: string[] = []) => [...earlier, selector],
    );
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

function seconds(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([smh]?)$/.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("It must be a number of seconds, such as 60, or a duration, such as 5m.");
  return Number(amount) * (unit === "h" ? 3600 : unit === "m" ? 60 : 1);
}

export function memorySize(text: string): string {
  if (!/^(?=.*[1-9])\d{1,9}(\.\d+)?\s*[MGT](i?B)?$/i.test(text))
    throw new InvalidArgumentError("It must be a size such as 512MB or 4GB.");
  return text;
}

function addSource(text: string, sources: Record<string, string> = {}): Record<string, string> {
  const [, id, path] = /^([A-Za-z][\w.]*)=(.+)$/s.exec(text) ?? [];
  if (!id || !path) throw new InvalidArgumentError("It must be ID=PATH, such as policies=new.csv.");
  if (Object.hasOwn(sources, id)) throw new InvalidArgumentError(`${id} is given more than once.`);
  return { ...sources, [id]: path };
}

export function addVariable(text: string, variables: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be NAME=VALUE, such as least=3.");
  if (Object.hasOwn(variables, name)) throw new InvalidArgumentError(`${name} is given more than once.`);
  return { ...variables, [name]: value };
}

export const businessDateOption = (): Option =>
  new Option(
    "--business-date <date>",
    "the date that the data is for: YYYY-MM-DD, today, yesterday or due (the latest date that the SLA expects)",
  );
export const revealOption = (): Option =>
  new Option("--reveal", "show the values of classified (sensitive) columns instead of masking them");
export const waitOption = (): Option =>
  new Option("--wait <seconds>", "how long to wait for a lock or an unfinished input file (default: 60)").argParser(
    seconds,
  );
export const sourceOption = (): Option =>
  new Option(
    "--source <id=path>",
    "read this file instead of a product's source; for a named input, use product.input=path (repeatable)",
  ).argParser(addSource);

export const actorOption = (): Option =>
  new Option("--actor <name>", "the name to record for this action (default: the operating system user)");

export function publishingOptions(command: Command): Command {
  return command
    .option("--force", "create a release even if nothing has changed, or if a rollback withdrew an identical release")
    .option("--afresh", "full refresh of an incremental product: the new release keeps none of the earlier deliveries")
    .option(
      "--accept <check>",
      "let a failed guard, anomaly check or change rule through, for these inputs only (repeatable)",
      (check: string, earlier: string[] = []) => [...earlier, check],
    )
    .option("--reason <text>", "why --accept is right; it is recorded with the release")
    .addOption(actorOption())
    .option("--allow-future", "allow a business date later than tomorrow")
    .addOption(redeliverOption())
    .addOption(waitOption());
}

export function redeliverOption(): Option {
  return new Option("--redeliver", "write to a port again, even if someone has changed or removed its file or table");
}

function addFilter(text: string, filters: Record<string, string[]> = {}): Record<string, string[]> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be DIMENSION=VALUE, such as region=North.");
  return { ...filters, [name]: [...(Object.hasOwn(filters, name) ? (filters[name] ?? []) : []), value] };
}

export function metricOptions(command: Command): Command {
  return command
    .option("--by <dimension>", "group by this dimension (repeatable)", (text: string, by: string[] = []) => [
      ...by,
      ...text.split(","),
    ])
    .option("--where <dimension=value>", "use only the rows that have this value (repeatable)", addFilter)
    .option("--release <release>", "the release to use, such as v3 or a business date (default: the current release)")
    .addOption(revealOption());
}

export function examples(command: Command, lines: readonly (readonly [line: string, meaning: string])[]): Command {
  return command.addHelpText(
    "after",
    `\nExamples:\n${lines.map(([line, meaning]) => `  # ${meaning}\n  dataraft ${line}`).join("\n\n")}`,
  );
}

/** The engine and the specs are loaded only when the action runs, so that --help is fast. */
export function setAction<Options>(
  command: Command,
  action: (invocation: Invocation, args: string[], options: Options) => Promise<Outcome>,
): void {
  command.action(async () => {
    if (BUILD_COMMANDS.includes(command.name())) (await import("../engines/duckdb/instances.js")).warmUp({});
    const { invoke } = await import("./invocation.js");
    await invoke(command.optsWithGlobals(), (invocation) =>
      action(invocation, command.args, command.opts() as Options),
    );
  });
}
