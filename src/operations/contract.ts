import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DataRaftError } from "../base/errors.js";
import { realPath, writeAtomically } from "../base/files.js";
import { suggest } from "../base/words.js";
import { cannotSave, contractYaml, specWithContract } from "../features/contract/save.js";
import { analyse } from "../project/analyse.js";
import { findRoot } from "../project/folder.js";
import type { LoadOptions } from "../project/project.js";
import { folderSource, type SpecSource, withBuffers } from "../project/source.js";
import type { Definition, Product } from "../spec/definitions.js";
import { Diagnostics, SpecError } from "../spec/diagnostic.js";

export interface ContractOptions extends LoadOptions {
  /** Saves an inferred contract in the product's spec. */
  write?: boolean;
}

export interface ProductContract {
  product: string;
  inferred: boolean;
  contract: Definition["contract"];
  /** The key `contract` of a Product document. */
  yaml: string;
  /** The file that `write` saved it in. */
  file: string | null;
}

/** A product that lacks a required contract is accepted, because this command is the remedy for that. */
async function readProduct(source: SpecSource, id: string, options: LoadOptions): Promise<Product> {
  const found = new Diagnostics();
  const { project, diagnostics } = await analyse(source, found, options);
  project.close();
  found.throwIfCheckFailed();
  const product = project.graph.find(id);
  if (diagnostics.some(({ code }) => code !== "contract-required")) throw new SpecError(diagnostics);
  if (product?.id === id) return product;
  throw new DataRaftError("usage", `No product is called ${id}.`, suggest(id, project.graph.ids()));
}

async function save(product: Product, source: SpecSource, options: LoadOptions): Promise<string> {
  const { id, definition, contract } = product;
  const { inferred, ...expected } = definition.contract;
  if (!inferred) {
    const remedy = `Edit it in ${contract.at.file.path}, or remove it there to have it inferred again.`;
    throw new DataRaftError("usage", `${id} already has a contract of its own.`, remedy);
  }
  const { path, text } = specWithContract(product, source);
  const { project } = await analyse(withBuffers(source, { [path]: text }), new Diagnostics(), options);
  project.close();
  if (!isDeepStrictEqual(project.graph.find(id)?.definition, { ...definition, contract: expected }))
    throw cannotSave(product, `${path} would not be read back as the same product`);
  writeAtomically(realPath(resolve(source.root, path)), text);
  return path;
}

/** A product's contract, whether it is inferred or its own. */
export async function contract(directory: string, id: string, options: ContractOptions = {}): Promise<ProductContract> {
  const source = folderSource(findRoot(directory));
  const product = await readProduct(source, id, options);
  const { inferred = false, ...fields } = product.definition.contract;
  const file = options.write ? await save(product, source, options) : null;
  return { product: id, inferred, contract: fields, yaml: contractYaml(product), file };
}
