// Opens a file as an ODCS document of a version that can be imported.
import { readFileSync } from "node:fs";
import { DataRaftError } from "../../base/errors.js";
import { LIMITS, mebibytes } from "../../base/limits.js";
import type { Diagnostics } from "../../spec/diagnostic.js";
import { parseDocuments } from "../../spec/yaml.js";
import { givenFile } from "../../storage/local/given-file.js";
import { Element } from "./element.js";

export function readOdcs(file: string, diagnostics: Diagnostics): Element {
  const refusal = (problem: string, remedy: string): Error => new DataRaftError("usage", `${file} ${problem}`, remedy);
  const { path, bytes } = givenFile(file);
  if (bytes > LIMITS.specBytes)
    throw refusal(`is larger than ${mebibytes(LIMITS.specBytes)}.`, "Split its tables over several contracts.");
  const text = new TextDecoder().decode(readFileSync(path));
  if (/[\ufffd\0]/.test(text)) throw refusal("is not UTF-8 text.", "Save the contract as YAML or JSON in UTF-8.");
  const [document, second] = parseDocuments({ path: file, text }, diagnostics).documents;
  diagnostics.throwIfAny(file);
  if (document?.child("dataContractSpecification"))
    throw refusal("follows the Data Contract Specification, not ODCS.", "Convert it to ODCS with datacontract-cli.");
  if (document?.child("kind")?.typed !== "DataContract")
    throw refusal("is not an ODCS data contract.", "One has kind: DataContract and an apiVersion such as v3.1.0.");
  if (second) throw refusal("holds several documents.", "Put each contract in a file of its own.");
  const root = new Element(document, "", diagnostics);
  root.take("kind");
  const version = root.text("apiVersion");
  if (!/^v?3\.[0-2](\.\d+)?$/.test(version ?? "")) {
    const problem = version ? `has the apiVersion ${version}.` : "has no apiVersion.";
    throw refusal(problem, "ODCS 3.0 to 3.2 can be imported: write it in one of those, such as apiVersion: v3.1.0.");
  }
  return root;
}
