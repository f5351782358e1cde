import { expect, test } from "vitest";
import { parse } from "yaml";
import { contract } from "../../src/index.js";
import { Sandbox } from "../support/sandbox.js";

const COLUMNS = { email: { type: "string", classification: "pii" }, v: "decimal(6,2)" };

function shop(query = 'select email, v as "2026" from t') {
  return new Sandbox().product("email,v\na@example.com,1.50\n", COLUMNS).write("specs/u.sql", query);
}

test("an inferred contract is printed, and saved beside the .sql file", async () => {
  const project = shop();
  const yaml = `contract:
  allow_empty: true
  columns:
    email: { type: string, nullable: true, classification: pii }
    "2026": { type: "decimal(6,2)", nullable: true }
`;
  expect(await contract(project.root, "u")).toMatchObject({ inferred: true, yaml, file: null });
  expect((await contract(project.root, "u", { write: true })).file).toBe("specs/u.yaml");
  expect(project.read("specs/u.yaml")).toBe(`kind: Product\nid: u\n${yaml}`);
  expect(await contract(project.root, "u")).toMatchObject({ inferred: false, yaml });
  await expect(contract(project.root, "u", { write: true })).rejects.toThrow("already has a contract");
});

test.each([
  [
    "a block with ports",
    "# Mine\nkind: Product\nid: u\noutputs:\n  - id: p # why\n\n---\nkind: Policy\nid: p\nrequire: id\n",
  ],
  ["an indented block without a last line break", "  kind: Product\r\n  id: u\r\n  description: |-\r\n    Text"],
  ["a file of the same name with another document", "kind: Policy\nid: p\nrequire: id"],
])("--write keeps every line of %s", async (_, text) => {
  const project = shop().write("specs/u.yaml", text);
  await contract(project.root, "u", { write: true });
  expect(project.read("specs/u.yaml").split(/\r?\n/)).toEqual(expect.arrayContaining(text.split(/\r?\n/)));
  expect((await contract(project.root, "u")).inferred).toBe(false);
});

test("--write keeps a JSON spec JSON, with the product's version", async () => {
  const project = shop().spec("Product", "u", { version: "2.0.0" });
  const { yaml } = await contract(project.root, "u", { write: true });
  expect(JSON.parse(project.read("specs/Product-u.yaml")).contract).toEqual({
    ...parse(yaml).contract,
    version: "2.0.0",
  });
});

test("--write changes nothing for a template or for invalid specs", async () => {
  const project = shop().spec("Product", "{name}", { for_each: [{ name: "u" }] });
  await expect(contract(project.root, "u", { write: true })).rejects.toThrow("for_each");
  project.write("specs/w.sql", "select nope from t");
  await expect(contract(project.root, "w", { write: true })).rejects.toThrow("1 problem");
  expect(project.list("specs").filter((name) => /^[uw]\.yaml/.test(name))).toEqual([]);
});

test("an inferred contract is exported, and does not satisfy a policy that requires a contract", async () => {
  const project = shop().spec("Product", "u", {
    policies: [{ require: "contract", when: "validate", action: "warn" }],
  });
  expect(parse((await project.call("odcsExport", "u")).odcs).schema[0].properties).toHaveLength(2);
  expect((await project.call("validate")).products.at(-1).policies).toMatchObject([{ missing: ["contract"] }]);
});
