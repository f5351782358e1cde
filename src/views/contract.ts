import type { ProductContract } from "../operations/contract.js";
import { green } from "./style.js";

export function contractView({ product, inferred, yaml, file }: ProductContract, quiet: boolean): string[] {
  if (file) return quiet ? [] : [`${green("✓")} Saved the contract of ${product} in ${file}.`];
  const note = inferred ? ["# Inferred, so it promises nothing. Add --write to save it."] : [];
  return [...note, ...yaml.trimEnd().split("\n")];
}
