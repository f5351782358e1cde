// Hashes files on other threads, so that the main thread stays free and all cores share the work.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";

const MOST_THREADS = 8;
/** A thread that has had no work for this long ends. */
const IDLE_MILLISECONDS = 2000;

const HASHER = `
const fs = require("node:fs"), { createHash } = require("node:crypto"), { parentPort } = require("node:worker_threads");
const buffer = Buffer.allocUnsafe(1 << 18);
function hashOf(path, stop) {
  const [hash, file] = [createHash("sha256"), fs.openSync(path)];
  try {
    for (let size; !Atomics.load(stop, 0) && (size = fs.readSync(file, buffer)); ) hash.update(buffer.subarray(0, size));
    return hash.digest("hex");
  } finally {
    fs.closeSync(file);
  }
}
parentPort.on("message", ({ paths, stop }) => {
  try {
    parentPort.postMessage({ hashes: paths.map((path) => hashOf(path, stop)) });
  } catch (error) {
    parentPort.postMessage({ error: { message: error.message, ...error } });
  }
});`;

type Answer = { hashes: string[] } | { error: { message: string } };

const threads = new Set<HashThread>();

class HashThread {
  /** The size of the files that it has yet to hash. */
  bytes = 0;
  readonly #worker = new Worker(HASHER, { eval: true, execArgv: [] });
  /** It answers in the order of the requests. */
  readonly #waiting: ((answer: Answer) => void)[] = [];
  #idle?: NodeJS.Timeout;

  constructor() {
    threads.add(this);
    this.#worker.on("message", (answer: Answer) => this.#answer(answer));
    this.#worker.on("error", (error) => {
      threads.delete(this);
      for (const resolve of this.#waiting.splice(0)) resolve({ error });
    });
  }

  #answer(answer: Answer): void {
    this.#waiting.shift()?.(answer);
    if (this.#waiting.length) return;
    this.#worker.unref();
    this.#idle = setTimeout(() => {
      threads.delete(this);
      void this.#worker.terminate();
    }, IDLE_MILLISECONDS).unref();
  }

  async hash(paths: readonly string[], bytes: number, signal?: AbortSignal): Promise<string[]> {
    signal?.throwIfAborted();
    const stop = new Int32Array(new SharedArrayBuffer(4));
    const abort = (): unknown => Atomics.store(stop, 0, 1);
    signal?.addEventListener("abort", abort);
    clearTimeout(this.#idle);
    this.bytes += bytes;
    this.#worker.ref();
    this.#worker.postMessage({ paths, stop });
    const answer = await new Promise<Answer>((resolve) => this.#waiting.push(resolve));
    this.bytes -= bytes;
    signal?.removeEventListener("abort", abort);
    // The hash of a file that was stopped is only that of its start.
    signal?.throwIfAborted();
    if ("error" in answer) throw Object.assign(new Error(answer.error.message), answer.error);
    return answer.hashes;
  }
}

export function hasHashThread(): boolean {
  return threads.size > 0;
}

/** A further thread starts only if each of the others has `backlog` bytes to hash. */
export function hashInThread(
  paths: readonly string[],
  bytes: number,
  backlog: number,
  signal?: AbortSignal,
): Promise<string[]> {
  const [freest] = [...threads].sort((a, b) => a.bytes - b.bytes);
  const isEnough = freest && (freest.bytes < backlog || threads.size >= Math.min(availableParallelism(), MOST_THREADS));
  // Each request has a signal of its own, because Node warns about more than ten listeners on one.
  return (isEnough ? freest : new HashThread()).hash(paths, bytes, signal && AbortSignal.any([signal]));
}
