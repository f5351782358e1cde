import type { ObjectStore } from "./object-store.js";

export const READS: PropertyKey[] = [
  "refresh",
  "prefetch",
  "get",
  "keys",
  "exists",
  "list",
  "hash",
  "size",
  "stamp",
  "localFiles",
  "isUnrestricted",
  "localFolders",
  "describe",
] satisfies (keyof ObjectStore)[];

/** Refuses every write and every lock, so that a mistake in our own code cannot change the store. */
export function readOnly(objects: ObjectStore): ObjectStore {
  return new Proxy(objects, {
    get:
      (target, operation: keyof ObjectStore) =>
      (...args: unknown[]): unknown => {
        if (!READS.includes(operation)) throw new Error(`${operation} was called on a read-only store.`);
        return Reflect.apply(target[operation], target, args);
      },
  });
}
