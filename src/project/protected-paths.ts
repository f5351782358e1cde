// DataRaft never writes over its own inputs, specs or releases, and no two ports share a file.
import { join, resolve } from "node:path";
import { isInside, realPath } from "../base/files.js";
import { inputsOf } from "../graph/dependencies.js";
import type { Product, Settings } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { fillPath, pathPattern } from "../spec/path-template.js";

/** A path that may have placeholders or be a glob. */
class PathSet {
  readonly #pattern: RegExp;
  readonly example: string;

  constructor(root: string, template: string, isGlob: boolean) {
    const path = realPath(resolve(root, template));
    this.#pattern = pathPattern(path, isGlob);
    this.example = fillPath(path, { businessDate: "2026-11-23", release: "v000001" });
  }

  has(path: string): boolean {
    return this.#pattern.test(path);
  }

  overlaps(other: PathSet): boolean {
    return this.has(other.example) || other.has(this.example);
  }
}

export class ProtectedPaths {
  readonly #inputs: [owner: string, paths: PathSet][];

  constructor(
    private readonly settings: Settings,
    products: readonly Product[],
  ) {
    this.#inputs = products.flatMap((product) =>
      inputsOf(product).flatMap((input): [string, PathSet][] =>
        input.kind === "file" ? [[product.id, new PathSet(settings.root, input.settings.file, true)]] : [],
      ),
    );
  }

  /** What the path is to the project, if it must not be written. */
  reason(template: string, base = this.settings.root): string | undefined {
    const paths = new PathSet(base, template, false);
    const reader = this.#inputs.find(([, input]) => input.overlaps(paths));
    if (reader) return `an input of ${reader[0]}`;
    if (paths.example === realPath(join(this.settings.root, "dataraft.yaml"))) return "the project's settings";
    const folders = (["releases", "scratch", "specs"] as const).filter(
      (name) => this.settings[name] !== this.settings.root,
    );
    const folder = folders.find((name) => isInside(realPath(this.settings[name]), paths.example));
    return folder && `inside the project's ${folder} folder`;
  }
}

export function checkTargets(settings: Settings, products: readonly Product[], diagnostics: Diagnostics): void {
  const ports = products.flatMap(({ id, ports: own, at }) =>
    own.flatMap((port, index) =>
      port.target
        ? { name: `${id}.${port.id}`, file: port.target.file, at: at.get("outputs", index, "target", "file") }
        : [],
    ),
  );
  if (!ports.length) return;
  const kept = new ProtectedPaths(settings, products);
  const taken: [name: string, paths: PathSet][] = [];
  for (const { name, file, at } of ports) {
    const paths = new PathSet(settings.root, file, false);
    const twin = taken.find(([, other]) => other.overlaps(paths));
    const reason = kept.reason(file) ?? (twin && `also the target of ${twin[0]}`);
    if (reason)
      diagnostics.report(
        at,
        `This target is ${reason}.`,
        "Give the port a path of its own, such as one under exports/.",
      );
    taken.push([name, paths]);
  }
}
