import { once } from "node:events";
import { Writable } from "node:stream";
import { jsonText } from "./output.js";

export interface JsonArray {
  /** Takes JSON Lines. */
  lines: Writable;
  /** If the array is a member of an object, `otherMembers` are printed after it. */
  end(otherMembers: object): Promise<void>;
}

/** Streams JSON Lines as one array without parsing them, so numbers keep their precision and memory use stays low. */
export function jsonArray(member?: string): JsonArray {
  const opening = member ? `{"${member}": [\n` : "[\n";
  const decoder = new TextDecoder();
  let pending: string | undefined;
  const lines = new Writable({
    write(chunk: Buffer, _, done): void {
      const text = decoder.decode(chunk, { stream: true }).replaceAll("\n", ",\n");
      // The last separator is held back, because the last row must not have one.
      const ready = (pending ?? opening) + text.replace(/,\n$/, "");
      pending = text.endsWith("\n") ? ",\n" : "";
      process.stdout.write(jsonText(ready), done);
    },
  });
  return {
    lines,
    async end(otherMembers) {
      if (!lines.errored) await once(lines.end(), "finish");
      const closing = member ? `], ${JSON.stringify(otherMembers).slice(1)}` : "]";
      process.stdout.write(jsonText(`${pending === undefined ? opening : "\n"}${closing}\n`));
    },
  };
}
