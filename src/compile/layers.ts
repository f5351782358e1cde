import { RESERVED_PREFIX } from "../spec/names.js";

/** Names a value, so that later expressions use it without computing it again. */
export type Let = (expression: string) => string;

/** Nested selects that many columns share: the depth is that of the longest chain, however many columns there are. */
export class Layers {
  readonly #layers: string[][] = [];
  #count = 0;

  /** Each value that the result names may use those that it named before. */
  chain(): Let {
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
