/** Something that an import or export left out, or changed in a way that the user should know about. */
export interface ConversionNote {
  /** `check` or `column`: one was left out. `detail`: something else was left out. `remark`: nothing was lost. */
  kind: "check" | "column" | "detail" | "remark";
  name: string;
  message: string;
}

/** Thrown when one part cannot be translated. The message says why. */
export class Untranslatable extends Error {}

export class Notes {
  readonly all: ConversionNote[] = [];

  add(kind: ConversionNote["kind"], name: string, message: string): void {
    this.all.push({ kind, name, message });
  }

  /** False if a check or a column was left out. */
  get complete(): boolean {
    return !this.all.some(({ kind }) => kind === "check" || kind === "column");
  }

  /** Translates one part, or notes why it is left out. */
  attempt<T>(kind: ConversionNote["kind"], name: string, translate: () => T): T | undefined {
    try {
      return translate();
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
      this.add(kind, name, error.message);
      return undefined;
    }
  }
}
