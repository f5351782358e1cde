// The text of a shared or inline string.
import { LIMITS } from "../../base/limits.js";
import { number } from "../../base/words.js";
import { UnreadableFile } from "../../ingest/layout/scan.js";
import type { Archive } from "./archive.js";

/** Characters that XML cannot hold are written `_x000D_`. */
export function unescaped(text: string): string {
  if (!text.includes("_x")) return text;
  return text.replace(/_x([0-9a-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Joins a string's runs, without the phonetic guides that Japanese text carries. */
export class Runs {
  #whole = "";
  #run: string | undefined;
  #isPhonetic = false;

  open(name: string): void {
    if (name === "rPh") this.#isPhonetic = true;
    else if (name === "t" && !this.#isPhonetic) this.#run = "";
  }

  text(text: string): void {
    if (this.#run !== undefined) this.#run += text;
  }

  close(name: string): void {
    if (name === "rPh") this.#isPhonetic = false;
    else if (name === "t") {
      this.#whole += unescaped(this.#run ?? "");
      this.#run = undefined;
    }
  }

  take(): string {
    const whole = this.#whole;
    this.#whole = "";
    return whole;
  }
}

export async function sharedStrings(archive: Archive, part: string): Promise<string[]> {
  const [strings, runs]: [string[], Runs] = [[], new Runs()];
  await archive.read(part, {
    open: (name) => runs.open(name),
    text: (text) => runs.text(text),
    close(name) {
      if (name !== "si") runs.close(name);
      else if (strings.push(runs.take()) > LIMITS.workbookStrings) {
        const message = `has more than ${number(LIMITS.workbookStrings)} different texts, which is the limit`;
        throw new UnreadableFile(message, "Split it, or ask the producer for CSV or Parquet.");
      }
    },
  });
  return strings;
}
