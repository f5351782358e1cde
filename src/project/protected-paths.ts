// DataRaft never writes over its own inputs, specs or releases, and no two ports share a target.

import { join, resolve } from "node:path";
import type { Description } from "../adapters/protocol.js";
import { isInside, realPath } from "../base/files.js";
import { Memo } from "../base/memo.js";
import { foldName } from "../base/words.js";
import { inputsOf } from "../graph/dependencies.js";
import type { Product } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { Endpoint } from "../spec/endpoint.js";
import { fillPath, pathPattern } from "../spec/path-template.js";
import type { Place } from "../spec/place.js";
import type { Settings } from "../spec/project-settings.js";
import { canonicalUrl, isRemote } from "../spec/remote-file.js";
import { withSetVariables } from "./local-paths.js";

/** The table's name in lower case, without quotes and without the default schema. */
function plainName(table: string): string {
  return foldName(table.replaceAll('"', "")).replace(/^(main|public)\./, "");
}

function canonicalPlace(root: string, { place, isFile }: Description): string {
  const url = withSetVariables(canonicalUrl(place));
  if (isRemote(url)) return canonicalUrl(url);
  // A NUL character in a path is reported elsewhere. Here it would make realPath throw.
  if (isFile) return realPath(resolve(root, place.replaceAll("\0", "")));
  return place.replace(/^(\w+?)(?:ql)?:\/\/([^/]*@)?/, "$1://");
}

/** A location, optionally with a table. Placeholders or a glob make it match many paths. */
class Region {
  /** Absent if it is one path. Every port is compared with every other, and comparing text is faster. */
  readonly #pattern?: RegExp;
  readonly example: string;

  constructor(
    root: string,
    readonly what: Description,
    isGlob: boolean,
  ) {
    const place = canonicalPlace(root, what);
    this.#pattern = /[{*]/.test(place) ? pathPattern(place, isGlob) : undefined;
    this.example = fillPath(place, { businessDate: "2026-11-23", release: "v000001" });
  }

  #matches(path: string): boolean {
    return this.#pattern ? this.#pattern.test(path) : path === this.example;
  }

  #mayHave(table: string): boolean {
    const { query, table: own } = this.what;
    if (own) return plainName(own) === plainName(table);
    const read = query?.matchAll(/\b(?:from|join|table)\s+((?:"[^"]*"|[\w.${}])+)/gi);
    return read ? [...read].some(([, name = ""]) => plainName(name) === plainName(table)) : true;
  }

  /** Whether this is a folder, and the path is below it. */
  contains(path: string): boolean {
    // The root of a disk or of a bucket ends in a slash.
    const isAbove = ({ index }: { index: number }): boolean =>
      [index, index + 1].some((end) => this.#matches(path.slice(0, end)));
    return Boolean(this.what.isFolder) && [...path.matchAll(/\//g)].some(isAbove);
  }

  overlaps(target: Region): boolean {
    if (this.contains(target.example) || target.contains(this.example)) return true;
    const isSamePlace = this.#matches(target.example) || target.#matches(this.example);
    return isSamePlace && (!target.what.table || this.#mayHave(target.what.table));
  }
}

export class ProtectedPaths {
  readonly #inputs: [owner: string, paths: Region][];
  /** Each port is compared with the same few folders. */
  readonly #realPaths = new Memo<string>();

  constructor(
    private readonly settings: Settings,
    products: readonly Product[],
  ) {
    this.#inputs = products.flatMap((product) =>
      inputsOf(product).flatMap((input): [string, Region][] =>
        input.kind === "data"
          ? [[product.id, new Region(settings.root, input.from.describe(settings.root), true)]]
          : [],
      ),
    );
  }

  #realPath(path: string): string {
    return this.#realPaths.get(path, () => realPath(path));
  }

  /** Why the path must not be written, such as "an input of orders". Undefined if it may be written. */
  reason(template: string, base = this.settings.root): string | undefined {
    return this.reasonFor(new Region(base, { place: template, isFile: true }, false));
  }

  reasonFor(paths: Region): string | undefined {
    const reader = this.#inputs.find(([, input]) => input.overlaps(paths));
    if (reader) return `an input of ${reader[0]}`;
    if (!paths.what.isFile && !isRemote(paths.example)) return undefined;
    if (paths.example === this.#realPath(join(this.settings.root, "dataraft.yaml"))) return "the project's settings";
    for (const [name, store] of this.settings.environment?.otherStores ?? [])
      if (isInside(this.#realPath(store), paths.example)) return `inside the store of ${name}`;
    const folders = (["releases", "scratch", "specs"] as const).filter(
      (name) => this.settings[name] !== this.settings.root,
    );
    const folder = folders.find((name) => isInside(this.#realPath(this.settings[name]), paths.example));
    if (folder) return `inside the project's ${folder} folder`;
    const { root, environment } = this.settings;
    const own = [join(root, "dataraft.yaml"), ...folders.map((name) => this.settings[name])];
    const stores = [...(environment?.otherStores ?? [])].map(([, store]) => store);
    return [...own, ...stores].some((path) => paths.contains(this.#realPath(path)))
      ? "a folder that has the project's own files or a store in it"
      : undefined;
  }
}

function targetsOf(settings: Settings, products: readonly Product[]): { name: string; what: Description; at: Place }[] {
  return products.flatMap(({ id, ports, at }) =>
    ports.flatMap(({ id: port, target }, index) => {
      const to = target && new Endpoint(settings.adapters, "target", target);
      return to
        ? { name: `${id}.${port}`, what: to.describe(settings.root), at: at.get("outputs", index, "target", to.name) }
        : [];
    }),
  );
}

export function checkTargets(settings: Settings, products: readonly Product[], diagnostics: Diagnostics): void {
  const ports = targetsOf(settings, products);
  if (!ports.length) return;
  const protectedPaths = new ProtectedPaths(settings, products);
  const taken: [name: string, paths: Region][] = [];
  for (const { name, what, at } of ports) {
    const paths = new Region(settings.root, what, false);
    const sameTarget = taken.find(([, other]) => other.overlaps(paths));
    const reason = protectedPaths.reasonFor(paths) ?? (sameTarget && `also the target of ${sameTarget[0]}`);
    if (reason) {
      const message = `This target is ${reason}.`;
      const remedy = what.table
        ? "Give the port a table of its own."
        : "Give the port a path of its own, such as one under exports/.";
      diagnostics.report("protected-path", at, message, remedy);
    }
    taken.push([name, paths]);
  }
}

export interface OtherEnvironment {
  name: string;
  settings: Settings;
  products: readonly Product[];
  /** Then its inputs must not be written either. Otherwise it may well read what this environment delivers. */
  isDeferredTo: boolean;
}

/** No port may write where another environment's does, or into its store. */
export function checkTargetsApart(
  settings: Settings,
  products: readonly Product[],
  other: OtherEnvironment,
  diagnostics: Diagnostics,
): void {
  // Two environment variables may name the same place.
  const regionOf = (what: Description): Region =>
    new Region(settings.root, { ...what, place: withSetVariables(canonicalUrl(what.place)) }, false);
  const theirs = targetsOf(other.settings, other.products).map(({ name, what }) => ({ name, paths: regionOf(what) }));
  const protectedPaths = new ProtectedPaths(settings, other.isDeferredTo ? other.products : []);
  for (const { what, at } of targetsOf(settings, products)) {
    const paths = regionOf(what);
    const same = theirs.find((target) => target.paths.overlaps(paths));
    const reason = same ? `also the target of ${same.name} in ${other.name}` : protectedPaths.reasonFor(paths);
    const remedy = 'Put a variable in it, as in "{out}/orders.csv", and give each environment its own value.';
    if (reason)
      diagnostics.report("protected-path", at, `In ${settings.environment?.name}, this target is ${reason}.`, remedy);
  }
}
