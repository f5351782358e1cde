import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { mapAsync } from "./async.js";
import { assertPresent } from "./errors.js";
import { syncAsync } from "./files.js";

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

export const CHUNK_BYTES = 1 << 20;

/** Reads a file in chunks. One buffer is reused, so each chunk overwrites the previous one. */
export async function* chunksOf(path: string, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (;;) {
      signal?.throwIfAborted();
      const { bytesRead } = await file.read(buffer, 0, buffer.length, null);
      if (!bytesRead) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** Fewer bytes are hashed in less time than it takes to start a thread. */
const THREAD_BYTES = 32 << 20;

/** A thread with this much to hash needs help. With two cores that is rare, because the engine uses both. */
const BACKLOG_BYTES = availableParallelism() > 2 ? THREAD_BYTES : 256 << 20;

let threads: typeof import("./hash-threads.js") | undefined;
/** The size of the files that the main thread is hashing. */
let ownBytes = 0;

async function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  const { size } = statSync(path);
  if (size > CHUNK_BYTES && (ownBytes + size >= BACKLOG_BYTES || threads?.hasHashThread())) {
    threads ??= await import("./hash-threads.js");
    return assertPresent((await threads.hashInThread([path], size, BACKLOG_BYTES, signal))[0]);
  }
  ownBytes += size;
  try {
    const hash = createHash("sha256");
    for await (const chunk of chunksOf(path, signal)) hash.update(chunk);
    return hash.digest("hex");
  } finally {
    ownBytes -= size;
  }
}

/** Small files are hashed on other threads too, if together they are large. */
export async function sha256OfFiles(paths: readonly string[], signal?: AbortSignal): Promise<string[]> {
  const sizes = paths.map((path) => statSync(path).size);
  if (paths.length === 1 || sizes.reduce((sum, size) => sum + size, 0) < THREAD_BYTES)
    return mapAsync(paths, (path) => sha256OfFile(path, signal));
  threads ??= await import("./hash-threads.js");
  // A request for each file would cost more than hashing a small one.
  const requests: Promise<string[]>[] = [];
  let [start, bytes] = [0, 0];
  for (const [index, size] of sizes.entries()) {
    bytes += size;
    if (bytes < THREAD_BYTES && index < sizes.length - 1) continue;
    requests.push(threads.hashInThread(paths.slice(start, index + 1), bytes, BACKLOG_BYTES, signal));
    [start, bytes] = [index + 1, 0];
  }
  return (await Promise.all(requests)).flat();
}

/** The same for every link to a file, until it is written again. */
export function fileIdentity(path: string): string {
  const { dev, ino, size, mtimeNs } = statSync(path, { bigint: true });
  return `${dev}:${ino}:${size}:${mtimeNs}`;
}

const startedEarly = new Map<string, Promise<string>>();

/** Starts the slow parts of committing a new file. Only the next `sha256OfFile` of it gets their result. */
export function hashAndSyncEarly(path: string, signal?: AbortSignal): Promise<string> {
  const hash = hashFile(path, signal);
  // The system reports a failed write only once, so the commit's own sync would not see it.
  const synced = Promise.all([hash, syncAsync(path)]).then(() => hash);
  startedEarly.set(fileIdentity(path), synced);
  // The commit gets the error.
  synced.catch(() => undefined);
  return hash;
}

export async function sha256OfFile(path: string, signal?: AbortSignal): Promise<string> {
  const identity = startedEarly.size ? fileIdentity(path) : "";
  const early = startedEarly.get(identity);
  startedEarly.delete(identity);
  return early ?? hashFile(path, signal);
}
