// What may come next on a command line, by commander's own definitions.
import { homedir } from "node:os";
import type { Argument, Command, Option } from "commander";
import type { SpecNames } from "../../operations/spec-names.js";
import { FILES } from "./scripts.js";

interface Reading {
  command: Command;
  /** How many arguments the command has had. */
  given: number;
  /** The option that wants a value next. */
  option?: Option;
  directory: string;
}

/** The last one is the word being typed, and may be empty. */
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

function read(program: Command, words: readonly string[]): Reading {
  const reading: Reading = { command: program, given: 0, directory: "." };
  for (const word of words) {
    const { command, option } = reading;
    const [, flag, attached] = /^(--[^=]*|-.)(?:=?(.+))?$/s.exec(word) ?? [];
    const taker = flag ? optionNamed(command, flag) : option;
    const value = flag ? attached : word;
    if (taker?.long === "--directory" && value) reading.directory = value.replace(/^~(?=\/|$)/, homedir());
    reading.option = (value === undefined ? taker?.required : !flag && taker?.variadic) ? taker : undefined;
    // `help` is followed by the name of a command, as if it were not there.
    if (flag || option || (word === "help" && command.commands.length)) continue;
    const subcommand = command.commands.find((known) => known.name() === word);
    if (subcommand) reading.command = subcommand;
    else reading.given++;
  }
  return reading;
}

/** What a value is, is told by what its definition calls it. */
function kindOf(slot: Argument | Option): string {
  if (!("flags" in slot)) return ["release", "later"].includes(slot.name()) ? "product" : slot.name();
  return slot.long === "--metric" ? "metric" : (/[<[]([\w=-]+)/.exec(slot.flags)?.[1] ?? "");
}

async function valuesOf(slot: Argument | Option | undefined, typed: string, directory: string): Promise<string[]> {
  if (!slot) return [];
  if (slot.argChoices) return slot.argChoices;
  const kind = kindOf(slot);
  if (/^(files?|dir|path|module)$/.test(kind)) return [FILES];
  if (!/^(selectors|products?|subject|metric)$/.test(kind)) return [];
  const { specNames } = await import("../../operations/spec-names.js");
  let names: SpecNames = { products: [], metrics: [], tags: [] };
  try {
    names = specNames(directory);
  } catch {
    // Outside a project there is nothing to offer, and a prompt is no place for an error.
  }
  if (kind === "metric") return names.metrics;
  if (kind !== "selectors") return [...names.products, ...(kind === "subject" ? [FILES] : [])];
  const lead = typed.startsWith("+") ? "+" : "";
  return [...names.products, ...names.tags.map((tag) => `tag:${tag}`)].map((name) => lead + name);
}

async function possible({ command, given, option, directory }: Reading, typed: string): Promise<string[]> {
  const [, flag, value = ""] = /^(--[^=]+)=(.*)$/s.exec(typed) ?? [];
  if (flag) {
    const values = await valuesOf(optionNamed(command, flag), value, directory);
    return values.map((one) => (one === FILES ? one : `${flag}=${one}`));
  }
  if (typed.startsWith("-")) return optionsOf(command).map((one) => `${one.long ?? one.short}\t${one.description}`);
  if (option) return valuesOf(option, typed, directory);
  const subcommands = given ? [] : command.createHelp().visibleCommands(command);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[given] ?? (last?.variadic ? last : undefined);
  return [
    ...subcommands.map((one) => `${one.name()}\t${one.description()}`),
    ...(await valuesOf(argument, typed, directory)),
  ];
}

/** `line` is the command line up to the cursor. scripts.ts says what the answer is. */
export async function candidates(program: Command, line: string): Promise<string[]> {
  const [, ...words] = wordsOf(line);
  const typed = words.pop() ?? "";
  const all = await possible(read(program, words), typed);
  return [...new Set(all)].filter((candidate) => candidate === FILES || candidate.startsWith(typed));
}
