import { createHash } from "node:crypto";
import { once } from "node:events";
import { statSync } from "node:fs";
import { open } from "node:fs/promises";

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

/** Smaller files are hashed in less time than it takes to start a thread. */
const THREAD_BYTES = 64 << 20;

const HASHER = `
const fs = require("node:fs"), { parentPort, workerData } = require("node:worker_threads");
const [hash, buffer, file] = [require("node:crypto").createHash("sha256"), Buffer.allocUnsafe(1 << 18), fs.openSync(workerData)];
for (let size; (size = fs.readSync(file, buffer)); ) hash.update(buffer.subarray(0, size));
parentPort.postMessage(hash.digest("hex"));`;

async function hashInThread(path: string, signal?: AbortSignal): Promise<string> {
  const { Worker } = await import("node:worker_threads");
  const worker = new Worker(HASHER, { eval: true, workerData: path, execArgv: [] });
  try {
    return (await once(worker, "message", { signal }))[0];
  } finally {
    void worker.terminate();
  }
}

export async function sha256OfFile(path: string, signal?: AbortSignal): Promise<string> {
  if (statSync(path).size >= THREAD_BYTES) return hashInThread(path, signal);
  const hash = createHash("sha256");
  for await (const chunk of chunksOf(path, signal)) hash.update(chunk);
  return hash.digest("hex");
}
