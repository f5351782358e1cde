import { foldName } from "../base/words.js";
import type { Column, Contract } from "../spec/definitions.js";

/** A column without a classification of its own inherits its contract's. */
export function isMasked(contract: Contract, column?: Column): boolean {
  const classification = column?.classification ?? contract.classification;
  return classification !== undefined && !["public", "internal"].includes(foldName(classification));
}

export function hasClassification(contract: Contract, wanted: string): boolean {
  const given = [contract.spec.governance?.classification, ...contract.columns.map((column) => column.classification)];
  return given
    .flat()
    .some((classification) => typeof classification === "string" && foldName(classification) === foldName(wanted));
}
