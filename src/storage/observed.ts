// Announces each operation of an ObjectStore before it starts, so that tests can inject faults into any storage.
import { channel } from "node:diagnostics_channel";
import type { ObjectStore } from "./object-store.js";
import { READS } from "./read-only.js";

interface Announcement {
  operation: string;
  location: string;
  isRead: boolean;
  /** A subscriber cannot throw to the caller, so it sets this instead. */
  error?: Error;
}

const operations = channel("dataraft:object-store");

/** Without a subscriber in this process, it returns the same store. */
export function observed(objects: ObjectStore): ObjectStore {
  if (!operations.hasSubscribers) return objects;
  return new Proxy(objects, {
    get(target, operation: keyof ObjectStore) {
      const call = (...args: unknown[]): unknown => Reflect.apply(target[operation], target, args);
      if (["describe", "localFolders", "refresh"].includes(operation)) return call;
      return async (...args: unknown[]) => {
        const location = target.describe(typeof args[0] === "string" ? args[0] : "");
        const message: Announcement = { operation, location, isRead: READS.includes(operation) };
        operations.publish(message);
        if (message.error) throw message.error;
        return call(...args);
      };
    },
  });
}
