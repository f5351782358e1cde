import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { DAY, Sandbox } from "../support/sandbox.js";

const V = { v: "integer" };
const port = (id) => [{ id: "p", target: { file: `out/${id}.csv` } }];

/** a -> b, and c alone. */
function project() {
  return new Sandbox()
    .write("dataraft.yaml", "vars: { least: 1 }")
    .product("v\n1\n", V, { id: "a", recipe: [{ filter: "v >= $least" }] })
    .spec("Product", "b", { source: { product: "a" }, contract: { columns: V }, tags: ["x"], outputs: port("b") })
    .product("v\n1\n", V, { id: "c", outputs: port("c") })
    .spec("Test", "of_c", { product: "c", given: { c: [{ v: 1 }] } });
}

function committed() {
  const box = project();
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of ["init -q", "add .", "commit -qm specs"])
    execFileSync("git", [...identity, ...args.split(" ")], { cwd: box.root });
  return box;
}

const idsOf = ({ products }) => products.map(({ id }) => id);
const listed = async (box, select, exclude = []) => idsOf(await box.call("ls", { select, exclude }));

test("ls lists the selected products in build order", async () => {
  const box = project();
  expect((await box.cli("ls --exclude c")).stdout).toBe("a\nb\n");
  expect((await box.call("ls", { select: ["tag:x"] })).products).toEqual([
    { id: "b", file: "specs/Product-b.yaml", owner: null, tags: ["x"], group: null, depends_on: ["a"], ports: ["p"] },
  ]);
  expect(await listed(box, [], ["a+"])).toEqual(["c"]);
  await expect(listed(box, [], ["nothing"])).rejects.toThrow("No product is called nothing.");
});

test("every command that takes selectors leaves out what is excluded", async () => {
  const box = project();
  const options = { exclude: ["c"], businessDate: DAY };
  expect((await box.json("run --exclude c")).selected).toEqual(["a", "b"]);
  expect(idsOf(await box.call("plan", options))).toEqual(["a", "b"]);
  expect((await box.call("publish", options)).selected).toEqual(["b"]);
  expect(idsOf(await box.call("status", options))).toEqual(["a", "b"]);
  expect((await box.call("impact", options)).new_products).toEqual([]);
  await box.publish({ id: "c" });
  await box.publish({ id: "c", force: true });
  expect((await box.call("verify", options)).releases.map(({ product }) => product)).toEqual(["b"]);
  expect((await box.call("prune", options)).releases).toEqual([]);
  expect((await box.call("prune")).releases).toHaveLength(1);
  expect((await box.call("test", { exclude: ["a"] })).tests).toHaveLength(1);
  for (const operation of ["run", "publish", "test"])
    await expect(box.call(operation, { select: ["c"], exclude: ["c"] })).rejects.toThrow("leaves nothing selected");
});

test("publish refuses to exclude a product that it would have to release", async () => {
  const box = project().spec("Group", "g", { products: ["b", "c"] });
  await expect(box.call("publish", { exclude: ["c"] })).rejects.toThrow("c is excluded, but would be released with b.");
  expect(box.releases("c")).toEqual([]);
});

test("changed: selects what differs from a commit, once variables are filled in", async () => {
  const box = committed();
  box.write("specs/Product-c.yaml", `# A comment.\n${box.read("specs/Product-c.yaml")}`);
  box.write("dataraft.yaml", "vars: { least: 0, added: 1 }");
  expect(await listed(box, ["changed:HEAD"])).toEqual(["a"]);
  expect(await listed(box, ["changed:HEAD+"])).toEqual(["a", "b"]);
  expect((await box.cli("ls changed:HEAD --var least=5 --var added=2")).stdout).toBe("");
  box.edit("specs/Product-c.yaml", "out/c.csv", "out/other.csv").product("v\n1\n", V, { id: "d" });
  expect(await listed(box, [], ["changed:HEAD"])).toEqual(["b"]);
  for (const selector of ["changed:absent", "changed:", "changed:--help"])
    await expect(listed(box, [selector])).rejects.toMatchObject({ kind: "usage" });
});

test("when nothing has changed, nothing is built, published, pruned or tested", async () => {
  const box = committed();
  const select = ["changed:HEAD+"];
  expect((await box.cli("publish changed:HEAD+")).stdout).toBe("No product is selected.\n");
  expect(box.exists("out")).toBe(false);
  expect(await box.call("run", { select })).toMatchObject({ status: "completed", products: [] });
  await box.publish({ id: "c" });
  await box.publish({ id: "c", force: true });
  expect((await box.call("prune", { select, apply: true })).releases).toEqual([]);
  expect(await box.call("test", { select })).toEqual({ status: "passed", tests: [] });
  box.spec("Test", "of_c", { product: "c", given: { c: [{ v: 2 }] } });
  expect((await box.call("test", { select })).tests).toMatchObject([{ id: "of_c" }]);
});
