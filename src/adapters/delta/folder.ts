// A table's folder, on a disk or in a bucket. A name is a path from that folder.
import { chmodSync, constants, statSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { unavailable } from "../../base/errors.js";
import { ifExists, makeFolder, syncAsync } from "../../base/files.js";
import { withoutSecrets } from "../../base/secrets.js";
import { LocalObjectStore } from "../../storage/local/object-store.js";
import { placeFile, stagingPathFor } from "../../storage/local/place.js";
import { Bucket } from "../../storage/s3/bucket.js";
import { checkConditionalWrites } from "../../storage/s3/probe.js";
import { isS3Url, parseS3Url } from "../../storage/s3/url.js";
import type { Context } from "../protocol.js";
import type { AddFile } from "./snapshot.js";

export interface Folder {
  get(name: string): Promise<Buffer | undefined>;
  /** The names of the files and folders directly in a folder. It may leave out those that sort before `from`. */
  list(folder: string, from?: string): Promise<string[]>;
  /** The sizes of those of these files that exist. They are directly in the table's folder. */
  sizes(names: readonly string[]): Promise<Map<string, number | undefined>>;
  /** Reads the whole file. Undefined if it does not exist. */
  sha256(name: string): Promise<string | undefined>;
  /** Atomic. It replaces the file. */
  put(name: string, content: string): Promise<void>;
  /** Atomic. Of several writers, only one gets true. If it throws, the file may have been written. */
  putIfAbsent(name: string, content: string): Promise<boolean>;
  /** Copies a local file to a new name. Readers may see a part of it meanwhile. */
  addFile(name: string, source: string): Promise<void>;
  /** Like `addFile`, but atomic. */
  putFile(name: string, source: string): Promise<void>;
  delete(name: string): Promise<void>;
  /** Throws unless `putIfAbsent` can be trusted. */
  probe(): Promise<void>;
}

function localFolder(path: string, signal: AbortSignal): Folder {
  const files = new LocalObjectStore(path);
  return {
    get: (name) => files.get(name),
    list: (folder) => files.list(folder),
    sizes: async (names) => new Map(names.map((name) => [name, ifExists(() => statSync(join(path, name)))?.size])),
    sha256: (name) => files.hash(name, signal),
    put: (name, content) => files.put(name, content),
    putIfAbsent: (name, content) => files.putIfAbsent(name, content),
    async addFile(name, source) {
      makeFolder(path);
      await copyFile(source, join(path, name), constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
      // The copy has the permissions of the release, but the table's folder decides who reads the table.
      chmodSync(join(path, name), statSync(path).mode & 0o666);
      await Promise.all([syncAsync(join(path, name)), syncAsync(path)]);
    },
    putFile: (name, source) => placeFile(source, join(path, name), stagingPathFor(join(path, name), source)),
    delete: (name) => files.delete(name),
    probe: async () => undefined,
  };
}

/** Delta ignores names that start with an underscore. */
const PROBE = "_dataraft_probe";

function bucketFolder(bucket: Bucket, prefix: string, signal: AbortSignal): Folder {
  const upload: Folder["addFile"] = async (name, source) =>
    void (await bucket.upload(prefix + name, source, { signal }));
  const entries = async (folder: string, from?: string): Promise<Map<string, number | undefined>> => {
    const start = folder ? `${prefix}${folder}/` : prefix;
    const { objects, folders } = await bucket.list(start, { startAfter: from && start + from.slice(0, -1) });
    const found = [...objects, ...folders.map((key) => ({ key, size: undefined }))];
    // Some tools mark a folder with an empty object of its name.
    return new Map(found.filter(({ key }) => key !== start).map(({ key, size }) => [key.slice(start.length), size]));
  };
  return {
    get: async (name) => (await bucket.get(prefix + name))?.bytes,
    list: async (folder, from) => [...(await entries(folder, from)).keys()],
    sizes: async (names) => (names.length ? entries("", names.toSorted()[0]) : new Map()),
    async sha256(name) {
      const object = await bucket.head(prefix + name);
      return object && bucket.read(object, undefined, signal);
    },
    put: async (name, content) => void (await bucket.put(prefix + name, content, { signal })),
    putIfAbsent: async (name, content) => (await bucket.put(prefix + name, content, { expected: null })) !== undefined,
    addFile: upload,
    putFile: upload,
    delete: (name) => bucket.delete(prefix + name),
    async probe() {
      await bucket.put(prefix + PROBE, PROBE, { signal });
      await checkConditionalWrites(bucket, prefix + PROBE, PROBE);
    },
  };
}

/** Those of the files that are in the folder with their size. */
export async function intactFiles(folder: Folder, files: readonly AddFile[]): Promise<AddFile[]> {
  const sizes = await folder.sizes(files.map(({ path }) => path));
  return files.filter(({ path, size }) => sizes.get(path) === size);
}

export function openFolder(path: string, { root, signal }: Pick<Context, "root" | "signal">): Folder {
  if (!isS3Url(path)) return localFolder(resolve(root, path), signal);
  const location = parseS3Url(path);
  if (!location) throw unavailable(`${withoutSecrets(path)} names no bucket.`, "Write it as s3://bucket/folder.");
  return bucketFolder(new Bucket(location.bucket), `${location.key}/`.replace(/\/+/g, "/").replace(/^\//, ""), signal);
}
