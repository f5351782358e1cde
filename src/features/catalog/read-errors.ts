import { sep } from "node:path";
import { DataRaftError, errorCode, problemOf, StorageError } from "../../base/errors.js";
import type { Settings } from "../../spec/project-settings.js";

/** Collects errors from unreadable records. The site lists them and shows everything else. */
export class ReadErrors {
  readonly #messages = new Set<string>();

  constructor(private readonly settings: Settings) {}

  /** Makes paths relative to the project, because the site is shared with other machines. */
  withRelativePaths(text: string): string {
    const { root, releases } = this.settings;
    return text.replaceAll(root + sep, "").replaceAll(releases + sep, "releases/");
  }

  note(what: string, error: unknown): void {
    // An outage of the bucket must not replace a complete site with one that lacks history.
    if (error instanceof StorageError) throw error;
    // A parser's own message may quote the record.
    const hasSafeMessage = error instanceof DataRaftError || errorCode(error);
    this.#messages.add(
      hasSafeMessage ? this.withRelativePaths(problemOf(error).message) : `A record of ${what} is damaged.`,
    );
  }

  /** Catches errors of any kind, because a record can be valid JSON and still have the wrong structure. */
  async attempt<T>(what: string, read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      this.note(what, error);
      return undefined;
    }
  }

  messages(): string[] {
    return [...this.#messages];
  }
}
