import { RESERVED_PREFIX } from "../spec/names.js";

/** Gives an expression a column name, so that later expressions can use its value without computing it again. */
export type DefineValue = (expression: string) => string;

/** Nested selects that many columns share. The depth is that of the longest chain, whatever the number of columns. */
export class Layers {
  readonly #layers: string[][] = [];
  #count = 0;

  /** Starts a chain of named values. Each value may use the earlier values of its chain. */
  chain(): DefineValue {
    let depth = 0;
    return (expression) => {
      const name = `${RESERVED_PREFIX}let${this.#count++}`;
      this.#layers[depth] ??= [];
      this.#layers[depth++]?.push(`${expression} as ${name}`);
      return name;
    };
  }

  /** A table with the columns of `from` and every named value. */
  over(from: string): string {
    return this.#layers.reduce((inner, layer) => `(select *, ${layer.join(", ")} from ${inner})`, from);
  }
}
