// Decodes a page strictly: invalid bytes are an error.
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { errorCode } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import { chunkDecoder, isMislabelledUtf8, Undecodable, UnknownEncoding } from "../../formats/text.js";
import { isUtf8Name } from "../../spec/file-format.js";
import { cutOff, PageFailure, TransientFailure, tooLarge } from "./failures.js";
import type { PageResponse } from "./fetch-page.js";

const CHARSET_REMEDY = "Set charset to what the server really sends, such as utf-8 or windows-1252.";

/** fetch has already handled Content-Encoding. This is for a .gz file that is served without that header. */
async function unpacked(body: Buffer): Promise<Buffer> {
  if (body[0] !== 0x1f || body[1] !== 0x8b) return body;
  return promisify(gunzip)(body, { maxOutputLength: LIMITS.pageBytes }).catch((error: unknown) => {
    throw errorCode(error) === "ERR_BUFFER_TOO_LARGE"
      ? tooLarge()
      : new TransientFailure("is gzip that is cut off or damaged");
  });
}

/** The encoding is named by a byte order mark, else by the `charset` setting, else by the server. */
export async function pageText({ body, headers }: PageResponse, setting: string | undefined): Promise<string> {
  const bytes = await unpacked(body);
  const label = /;\s*charset\s*=\s*"?([^";,\s]+)/i.exec(headers.get("content-type") ?? "")?.[1];
  const charset = getBOMEncoding(bytes) ?? setting ?? label;
  try {
    if (await isMislabelledUtf8(bytes, charset))
      throw new PageFailure(
        `looks like UTF-8, but ${setting ? "the input" : "its Content-Type"} names another charset`,
        CHARSET_REMEDY,
      );
    return (await chunkDecoder(charset))(bytes, true);
  } catch (error) {
    if (error instanceof UnknownEncoding) throw new PageFailure("is in a charset that is unknown", CHARSET_REMEDY);
    if (!(error instanceof Undecodable)) throw error;
    // If only the last character is incomplete, the page was cut off.
    if (!(await chunkDecoder(charset, false))(bytes).includes("\ufffd")) throw cutOff();
    throw new PageFailure(
      `has bytes that are not ${isUtf8Name(charset) ? "UTF-8" : "valid in its charset"}`,
      CHARSET_REMEDY,
    );
  }
}
