// The only code that prints. Results go to stdout, progress and diagnostics to stderr.
import chalk, { chalkStderr } from "chalk";
import { errorCode, type Problem } from "../base/errors.js";
import type { Diagnostic } from "../spec/diagnostic.js";
import { problemView, warningLines } from "../views/problems.js";
import { printable } from "../views/style.js";
import { EXIT } from "./exit-code.js";

export function raiseExitCode(code: number): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), code);
}

/** A closed pipe (as with `| head`) is not a failure. Other write errors, such as a full disk, are. */
export function watchOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (errorCode(error) !== "EPIPE") raiseExitCode(EXIT.unavailable);
    });
  }
}

/** Escapes control characters, and adds colours if the stream is a terminal. */
export function forStream(text: string, stream: NodeJS.WriteStream): string {
  const colours = stream === process.stderr ? chalkStderr : chalk;
  const isColoured = stream.isTTY && !process.env.NO_COLOR;
  return printable(text, isColoured ? (style, part) => colours[style](part) : undefined);
}

export function print(lines: readonly string[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length) stream.write(`${forStream(lines.join("\n"), stream)}\n`);
}

/** JSON.stringify does not escape these control characters, and a terminal would interpret them. */
export function jsonText(json: string): string {
  return json.replace(/[\u007f-\u009f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

export function printJson(value: object): void {
  process.stdout.write(`${jsonText(JSON.stringify(value, null, 2))}\n`);
}

export function printWarnings(warnings: readonly string[] = []): void {
  print(warningLines(warnings), process.stderr);
}

/** An abandoned connection to a catalog must not keep the process alive. */
export function exitSoon(): void {
  setTimeout(() => process.stdout.write("", () => process.stderr.write("", () => process.exit())), 200).unref();
}

export function printFailure(
  error: Problem,
  json: boolean,
  diagnostics: readonly Diagnostic[] = [],
  warnings?: string[],
): void {
  if (json) printJson({ status: "error", error, diagnostics, warnings });
  print(problemView(error, diagnostics), process.stderr);
  printWarnings(warnings);
  raiseExitCode(EXIT[error.kind]);
}
