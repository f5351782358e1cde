// Finds the completions for a partly typed command line, from commander's definitions.
import { homedir } from "node:os";
import type { Argument, Command, Option } from "commander";
import type { SpecNames } from "../../project/spec-names.js";
import { FILES } from "./scripts.js";

interface ParsedLine {
  command: Command;
  /** How many arguments of the command have been typed. */
  argCount: number;
  /** The option that expects a value next. */
  option?: Option;
  directory: string;
}

/** The last word is the one being typed, and may be empty. */
function wordsOf(line: string): string[] {
  const words = `${line}\0`.match(/(?:\\.|"[^"]*"?|'[^']*'?|[^\s\\"'])+/gs) ?? [];
  return words.map((word) => word.replace(/\\(.)|"([^"]*)"?|'([^']*)'?/gs, "$1$2$3").replace("\0", ""));
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

function optionNamed(command: Command, flag: string): Option | undefined {
  return optionsOf(command).find(({ long, short }) => flag === long || flag === short);
}

function parse(program: Command, words: readonly string[]): ParsedLine {
  const parsed: ParsedLine = { command: program, argCount: 0, directory: "." };
  for (const word of words) {
    const { command, option } = parsed;
    const [, flag, attached] = /^(--[^=]*|-.)(?:=?(.+))?$/s.exec(word) ?? [];
    const valueOption = flag ? optionNamed(command, flag) : option;
    const value = flag ? attached : word;
    if (valueOption?.long === "--directory" && value) parsed.directory = value.replace(/^~(?=\/|$)/, homedir());
    parsed.option = (value === undefined ? valueOption?.required : !flag && valueOption?.variadic)
      ? valueOption
      : undefined;
    // `help` is skipped, because it is followed by a command name.
    if (flag || option || (word === "help" && command.commands.length)) continue;
    const subcommand = command.commands.find((known) => known.name() === word);
    if (subcommand) parsed.command = subcommand;
    else parsed.argCount++;
  }
  return parsed;
}

/** The placeholder's name, such as `<file>` or `<product>`, decides what kind of value to complete. */
function kindOf(parameter: Argument | Option): string {
  if (!("flags" in parameter)) return ["release", "later"].includes(parameter.name()) ? "product" : parameter.name();
  return parameter.long === "--metric" ? "metric" : (/[<[]([\w=-]+)/.exec(parameter.flags)?.[1] ?? "");
}

async function valuesOf(parameter: Argument | Option | undefined, typed: string, directory: string): Promise<string[]> {
  if (!parameter) return [];
  if (parameter.argChoices) return parameter.argChoices;
  const kind = kindOf(parameter);
  if (/^(files?|dir|path|module)$/.test(kind)) return [FILES];
  if (!/^(selectors?|products?|subject|metric)$/.test(kind)) return [];
  const { specNames } = await import("../../project/spec-names.js");
  let names: SpecNames = { products: [], metrics: [], tags: [], groups: [] };
  try {
    names = specNames(directory);
  } catch {
    // Outside a project there are no names to offer, and completion must not print errors.
  }
  if (kind === "metric") return names.metrics;
  if (!kind.startsWith("selector")) return [...names.products, ...(kind === "subject" ? [FILES] : [])];
  const prefix = typed.startsWith("+") ? "+" : "";
  return [...names.products, ...names.tags.map((tag) => `tag:${tag}`), ...names.groups.map((id) => `group:${id}`)].map(
    (name) => prefix + name,
  );
}

async function unfiltered({ command, argCount, option, directory }: ParsedLine, typed: string): Promise<string[]> {
  const [, flag, value = ""] = /^(--[^=]+)=(.*)$/s.exec(typed) ?? [];
  if (flag) {
    const values = await valuesOf(optionNamed(command, flag), value, directory);
    return values.map((one) => (one === FILES ? one : `${flag}=${one}`));
  }
  if (typed.startsWith("-")) return optionsOf(command).map((one) => `${one.long ?? one.short}\t${one.description}`);
  if (option) return valuesOf(option, typed, directory);
  const subcommands = argCount ? [] : command.createHelp().visibleCommands(command);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[argCount] ?? (last?.variadic ? last : undefined);
  return [
    ...subcommands.map((one) => `${one.name()}\t${one.summary() || one.description()}`),
    ...(await valuesOf(argument, typed, directory)),
  ];
}

/** `line` is the command line up to the cursor. scripts.ts describes the output format. */
export async function candidates(program: Command, line: string): Promise<string[]> {
  const [, ...words] = wordsOf(line);
  const typed = words.pop() ?? "";
  const all = await unfiltered(parse(program, words), typed);
  return [...new Set(all)].filter((candidate) => candidate === FILES || candidate.startsWith(typed));
}
