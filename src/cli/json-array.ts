import { once } from "node:events";
import { Writable } from "node:stream";
import { jsonText } from "./output.js";

export interface JsonArray {
  /** Takes JSON Lines. */
  lines: Writable;
  /** `beside` are the other members of the object, if the array is in one. */
  end(beside: object): Promise<void>;
}

/** Prints JSON Lines as one array as they come, so that no number passes through a double and no table through memory. */
export function jsonArray(member?: string): JsonArray {
  const opening = member ? `{"${member}": [\n` : "[\n";
  const decoder = new TextDecoder();
  let pending: string | undefined;
  const lines = new Writable({
    write(chunk: Buffer, _, done): void {
      const text = decoder.decode(chunk, { stream: true }).replaceAll("\n", ",\n");
      // The last separator is held back, since it may turn out to follow the last row.
      const ready = (pending ?? opening) + text.replace(/,\n$/, "");
      pending = text.endsWith("\n") ? ",\n" : "";
      process.stdout.write(jsonText(ready), done);
    },
  });
  return {
    lines,
    async end(beside) {
      if (!lines.errored) await once(lines.end(), "finish");
      const closing = member ? `], ${JSON.stringify(beside).slice(1)}` : "]";
      process.stdout.write(jsonText(`${pending === undefined ? opening : "\n"}${closing}\n`));
    },
  };
}
