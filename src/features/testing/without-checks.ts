import type { Product } from "../../spec/definitions.js";

/** The product with only its columns and their types, for a test of its SQL on rows that leave columns out. */
export function withoutChecks(product: Product): Product {
  const columns = product.contract.columns.map(({ name, type, timezone, classification, at }) => ({
    ...{ name, type, timezone, classification, at },
    nullable: true,
    unique: false,
  }));
  const contract = { ...product.contract, columns, key: [], rules: [], allowEmpty: true };
  return { ...product, contract, rules: [], strategy: undefined, deleteWhen: undefined };
}
