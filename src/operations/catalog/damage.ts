import { sep } from "node:path";
import { DataRaftError, errorCode, problemOf } from "../../base/errors.js";
import type { Settings } from "../../spec/definitions.js";

/** What could not be read. The site tells it, and shows the rest. */
export class Damage {
  readonly #messages = new Set<string>();

  constructor(private readonly settings: Settings) {}

  /** The site travels, so it names records from the project's root and not from this machine's. */
  portable(text: string): string {
    const { root, releases } = this.settings;
    return text.replaceAll(root + sep, "").replaceAll(releases + sep, "releases/");
  }

  note(what: string, error: unknown): void {
    // A parser's own message may quote the record.
    const isWorded = error instanceof DataRaftError || errorCode(error);
    this.#messages.add(isWorded ? this.portable(problemOf(error).message) : `A record of ${what} is damaged.`);
  }

  /** Any error counts: a record can be valid JSON and still have lost its shape. */
  attempt<T>(what: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.note(what, error);
      return undefined;
    }
  }

  messages(): string[] {
    return [...this.#messages];
  }
}
