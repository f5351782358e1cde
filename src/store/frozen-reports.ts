import { linkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DataRaftError, errorCode } from "../base/errors.js";
import { makeFolder, namesIn, stagingPath, sync } from "../base/files.js";
import { fold, suggest } from "../base/words.js";
import { readRecord, recordText } from "./record-file.js";
import type { FrozenReport } from "./records.js";

export class FrozenReports {
  readonly #folder: string;

  constructor(store: string) {
    this.#folder = join(store, "_reports");
  }

  names(): string[] {
    return namesIn(this.#folder)
      .flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? [])
      .sort();
  }

  read(name: string): FrozenReport {
    const report = this.names().includes(name)
      ? readRecord<FrozenReport>(join(this.#folder, `${name}.json`), ["name", "metrics"])
      : undefined;
    if (report) return report;
    throw new DataRaftError(
      "usage",
      `No frozen report is called ${name}.`,
      suggest(name, this.names(), "`dataraft report freeze` makes one."),
    );
  }

  #taken(name: string): DataRaftError {
    return new DataRaftError(
      "refused",
      `A report called ${name} is already frozen, and is never rewritten.`,
      `Choose another name, such as ${name}_corrected.`,
    );
  }

  checkNewName(name: string): void {
    if (!/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,59}$/u.test(name)) {
      throw new DataRaftError(
        "usage",
        `A report cannot be called ${name}.`,
        "Use up to 60 letters, digits, spaces and . _ -, starting with a letter or a digit.",
      );
    }
    const twin = this.names().find((known) => fold(known) === fold(name));
    if (twin) throw this.#taken(twin);
  }

  /** Linked into place, which fails where the name exists: of two at once, one wins. */
  add(report: FrozenReport): void {
    const path = join(this.#folder, `${report.name}.json`);
    const staged = stagingPath(path);
    makeFolder(this.#folder);
    try {
      writeFileSync(staged, recordText(report));
      sync(staged);
      linkSync(staged, path);
      sync(this.#folder);
    } catch (error) {
      throw errorCode(error) === "EEXIST" ? this.#taken(report.name) : error;
    } finally {
      rmSync(staged, { force: true });
    }
  }
}
