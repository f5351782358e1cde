// Workflow commands of GitHub Actions. The runner executes a line starting with `::`, and `##[` anywhere in any other
// line. So text from a spec is printed only inside a command, escaped to stay on that command's line.
import type { Problem } from "../base/errors.js";
import type { Finding } from "../features/ci/findings.js";
import { printable } from "./style.js";

function command(level: string, properties: Record<string, string | number>, ...paragraphs: string[]): string {
  const pairs = Object.entries(properties).map(
    ([name, value]) => `${name}=${printable(String(value)).replace(/[%\n:,]/g, encodeURIComponent)}`,
  );
  const message = printable(paragraphs.filter(Boolean).join("\n")).replace(/[%\n]/g, encodeURIComponent);
  return `::${level} ${pairs.join(",")}::${message}`;
}

/** The message repeats the location, because the job's log shows only the message. */
export function annotationsView(findings: readonly Finding[]): string[] {
  return findings.map(({ level, title, file, line, column, length, message, remedy }) =>
    command(
      level,
      { file, line, col: column, endColumn: column + length - 1, title },
      `${file}:${line}:${column}: ${message}`,
      remedy,
    ),
  );
}

export function problemAnnotation({ message, remedy = "" }: Problem): string {
  return command("error", { title: "Could not validate" }, message, remedy);
}
