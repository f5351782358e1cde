// A release's folder in a bucket: its objects are uploaded first, and one write of the product's state commits them.
import { assertPresent, StorageError } from "../../base/errors.js";
import { uniqueSuffix } from "../../base/files.js";
import { withoutSecrets } from "../../base/secrets.js";
import type { NewFolder } from "../object-store.js";
import { type Changes, type FolderState, keysBelow, type Listed } from "./folder-state.js";
import { STATE } from "./layout.js";
import type { StoreObjects } from "./store-objects.js";

/** Whether the key has the suffix that `begin` gives to the names of one attempt. */
export function isOfAttempt(key: string): boolean {
  return /\.[\da-f]{12}\.\w+$/.test(key);
}

export class ReleaseFolders {
  /** The objects of each folder that has been begun, and not yet committed. */
  readonly #begun = new Map<string, Map<string, Listed>>();

  constructor(
    private readonly objects: StoreObjects,
    private readonly stateOf: (key: string) => FolderState,
  ) {}

  /** The objects that will be committed together with this key. Undefined unless its folder is being written. */
  begunWith(key: string): Map<string, Listed> | undefined {
    return this.#begun.get(key.split("/", 2).join("/"));
  }

  /** Two writers may both upload to the folder, so each attempt has names of its own. */
  begin(folder: string): NewFolder {
    this.#begun.set(folder, new Map());
    const suffix = uniqueSuffix();
    return { folder, nameOf: (name) => name.replace(/\.\w+$/, `.${suffix}$&`) };
  }

  /** The manifest stays in the state until `finish`, because only the winner may write it at its own key. */
  async commit(folder: string, name: string, content: string): Promise<void> {
    const changes: Changes = [...assertPresent(this.#begun.get(folder)), [`${folder}/${name}`, content]];
    if (!(await this.stateOf(folder).update((entries) => (keysBelow(entries, folder).length ? undefined : changes))))
      throw new StorageError(
        `Another writer has committed ${withoutSecrets(this.objects.url(folder))}.`,
        "Run the command again.",
      );
    this.#begun.delete(folder);
  }

  async #writeOut(key: string, content: string): Promise<void> {
    // An earlier attempt may have written it, with the same bytes.
    const isOwn = async (): Promise<boolean> => String(await this.objects.get(key)) === content;
    const listed =
      (await this.objects.put(key, content, null)) ?? ((await isOwn()) && (await this.objects.put(key, content)));
    if (!listed)
      throw new StorageError(
        `${withoutSecrets(this.objects.url(key))} is of a release that ${STATE} does not list, so that file is not the latest.`,
        `Restore the latest ${STATE}. To go on without that release, move its manifest away.`,
      );
    await this.stateOf(key).writeLater([[key, listed]]);
  }

  async finish(folder: string): Promise<void> {
    const entries = await this.stateOf(folder).entries();
    const writing = keysBelow(entries, folder).map((key) => {
      const content = entries.get(key);
      return typeof content === "string" && this.#writeOut(key, content);
    });
    const [found] = await Promise.all([this.objects.below(folder), Promise.all(writing)]);
    await this.objects.delete(found.filter((key) => isOfAttempt(key) && !entries.has(key)));
  }

  /** A commit whose reply was lost may still succeed, so its objects are left for the next writer to remove. */
  abort(folder: string): void {
    this.#begun.delete(folder);
  }
}
