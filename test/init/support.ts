import { parse } from "yaml";
import { init } from "../../src/index.js";
import { Sandbox } from "../support/sandbox.js";

/** The project that `init --from` makes of one file. */
export async function initFrom(data, { file = "t.csv", box = new Sandbox(), ...options } = {}) {
  if (data !== null) box.write(file, data);
  const [product] = (await init({ directory: box.root, from: [box.path(file)], ...options })).products;
  return {
    box,
    id: product.id,
    spec: parse(box.read(product.spec)),
    types: Object.fromEntries(product.inferred.columns.map(({ name, type }) => [name, type])),
    notes: product.notes.map(({ message }) => message).join("\n"),
    text: () => box.acceptedText(product.id),
  };
}
