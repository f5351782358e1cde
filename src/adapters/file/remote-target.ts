// A target in a bucket or on an SFTP server. Each write records the file's version, which later saves a download.
import { rmSync } from "node:fs";
import { unavailable } from "../../base/errors.js";
import { sha256OfFile } from "../../base/hash.js";
import { type Entry, toMilliseconds } from "../../storage/files/file-system.js";
import { AccessDenied, type RemoteFiles, versionOf } from "../../storage/files/remote-files.js";
import type { Context, Write } from "../protocol.js";
import type { Destination } from "./destination.js";
import { download, openRemote, type RemoteSpec } from "./remote.js";

/** Where a version is only a size and a time, files up to this size are hashed in any case. */
const ALWAYS_HASHED_BYTES = 1 << 20;
/** Every cached publication checks the file, so a server that is down must not delay it for long. */
const QUICK_TIMEOUT_SECONDS = 10;
/** Stands for the hash of a file that its size alone tells from all that were written. */
const OTHER_HASH = "other";

type Checking = Context & { quick?: boolean; thorough?: boolean; redeliver?: boolean };

async function hashOf(remote: RemoteFiles, entry: Entry, writes: readonly Write[], context: Checking): Promise<string> {
  const known = writes.find(({ mark }) => mark === entry.version)?.sha256;
  const isHashed = entry.bytes <= ALWAYS_HASHED_BYTES || context.thorough || context.redeliver;
  if (known && (remote.hasExactVersions || !isHashed)) return known;
  if (writes.length && writes.every(({ mark }) => mark && !mark.startsWith(versionOf(entry.bytes)))) return OTHER_HASH;
  try {
    const copy = await download(remote, entry, context);
    return await sha256OfFile(copy, context.signal).finally(() => rmSync(copy));
  } catch (error) {
    // A drop folder may not let its files be read.
    if (known && error instanceof AccessDenied) return known;
    throw error;
  }
}

export async function remoteDestination(settings: RemoteSpec, context: Checking): Promise<Destination> {
  const timeout = settings.timeout ?? (context.quick ? QUICK_TIMEOUT_SECONDS : undefined);
  const remote = await openRemote({ ...settings, timeout }, context);
  const { path } = remote.url;
  return {
    shown: remote.show(path),
    markOf: versionOf,
    async inspect(writes) {
      const entry = await remote.stat(path);
      if (!entry) return undefined;
      if (entry.kind !== "file") throw unavailable(`${remote.show(path)} is not a regular file.`, "Name a file.");
      const since = new Date(toMilliseconds(entry.mtimeNs));
      return { sha256: await hashOf(remote, entry, writes, context), since, mark: entry.version };
    },
    place: (upload) => remote.upload({ ...upload, path }),
  };
}
