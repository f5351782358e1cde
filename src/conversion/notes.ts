/** Something that an import or export left out, or changed in a way that the user should know about. */
export interface ConversionNote {
  /** `product`, `check` or `column`: one was left out. `detail`: something else was. `remark`: nothing was lost. */
  kind: "product" | "check" | "column" | "detail" | "remark";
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

  /** False if a product, a check or a column was left out. */
  get complete(): boolean {
    return this.all.every(({ kind }) => kind === "detail" || kind === "remark");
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
