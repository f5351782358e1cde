import { createReadStream } from "node:fs";
import { isUtf8Name } from "../../spec/file-format.js";

/** The bytes are not text in the input's encoding. */
export class Undecodable extends Error {}

interface Decoder {
  write(bytes: Buffer): string;
  end(): string | undefined;
}

async function decoderOf(encoding: string | undefined, fatal: boolean): Promise<Decoder> {
  // Loading iconv-lite takes longer than a small run's reading.
  if (!isUtf8Name(encoding)) return (await import("iconv-lite")).default.getDecoder(encoding as "utf8", { fatal });
  const decoder = new TextDecoder("utf-8", { fatal });
  return { write: (bytes) => decoder.decode(bytes, { stream: true }), end: () => decoder.decode() };
}

/** A file's text, piece by piece, without its byte order mark. Unless `fatal`, bad bytes become U+FFFD. */
export async function* textOf(
  path: string,
  encoding: string | undefined,
  fatal: boolean,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const decoder = await decoderOf(encoding, fatal);
  const decode = (bytes?: Buffer): string => {
    try {
      return (bytes ? decoder.write(bytes) : decoder.end()) ?? "";
    } catch {
      throw new Undecodable();
    }
  };
  for await (const bytes of createReadStream(path, { highWaterMark: 1 << 16, signal })) yield decode(bytes);
  yield decode();
}
