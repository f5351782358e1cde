import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkNamed, DAY, failures, nullable, productIn, Sandbox, table } from "../support/sandbox.js";

const MONEY = { id: "integer", amount: "decimal(10,2)" };
const rows = (amount) => `id,amount\n1,${amount}\n`;

function brokers(amounts, { source, columns, ...fields } = {}) {
  const project = new Sandbox();
  for (const [id, amount] of Object.entries(amounts))
    project.product(amount && rows(amount), MONEY, { id, tags: ["broker"] });
  return project.spec("Product", "t", {
    source: { products: "tag:broker", label: "broker", incomplete: "warn", ...source },
    contract: { key: ["broker", "id"], columns: { broker: "string", ...MONEY, ...columns } },
    ...fields,
  });
}

const published = async (project, id = "t") => table((await project.cli(["query", `from ${id}`, "--out", "-"])).stdout);
const senders = async (project, id) => (await published(project, id)).map(({ broker }) => broker);
const problems = async (project) => (await project.diagnostics()).map(({ code, message }) => `${code}: ${message}`);

test("the members' rows are stacked and labelled, and the product is not its own member", async () => {
  const project = brokers({ bravo: "2", alpha: "1" }, { tags: ["broker"] });
  expect(await project.acceptedText()).toBe("broker,id,amount\nalpha,1,1.00\nbravo,1,2.00\n");
  expect(checkNamed(await project.check(), "members")).toMatchObject({ status: "passed", total: 2 });
});

describe("incomplete: warn", () => {
  const PUBLISH = ["publish", "t", "--business-date", DAY];

  test("leaves out failed members, repeats without a release, and is completed later", async () => {
    const project = brokers({ alpha: "1", bravo: "x", coda: undefined });
    for (const status of ["published", "cached"]) {
      const product = productIn(await project.json(PUBLISH, { code: 3 }));
      expect([product.status, failures(product, "warning")]).toEqual([status, { members: 2 }]);
      expect(checkNamed(product, "members").message).toBe("2 of 3 members are left out: bravo and coda.");
    }
    expect((await project.call("lineage", "t@v1")).nodes.map(({ id }) => id).sort()).toEqual([
      "alpha",
      "alpha.csv",
      "t",
    ]);
    await project.write("coda.csv", rows(3)).cli(PUBLISH, { code: 1 });
    expect(await senders(project)).toEqual(["alpha", "coda"]);
    await project.write("bravo.csv", rows(2)).cli(PUBLISH);
    expect([(await project.publish()).status, project.releases().length]).toEqual(["cached", 3]);
    expect(await senders(project)).toEqual(["alpha", "bravo", "coda"]);
  });

  test.each(["t", "consumer"])(
    "never takes a member out of a date that %s has published, unless forced",
    async (id) => {
      const project = brokers({ alpha: "1", bravo: "2" });
      project.spec("Product", "consumer", {
        source: { product: "t" },
        contract: { columns: { broker: "string", ...MONEY } },
      });
      await project.publish({ id });
      project.remove("bravo.csv");
      expect(await project.publish({ id })).toMatchObject({
        status: "blocked",
        error: { message: expect.stringContaining("bravo") },
      });
      expect((await project.publish({ id, force: true })).rows).toBe(1);
      expect((await project.publish({ id })).status).toBe("cached");
      expect((await project.publish({ id, businessDate: "2026-10-03" })).rows).toBe(1);
    },
  );

  test("does not undo a rollback", async () => {
    const project = brokers({ alpha: "1", bravo: "x" });
    await project.publish();
    await project.write("alpha.csv", rows(9)).publish();
    await project.call("rollback", "t", { to: "v1" });
    expect((await project.publish()).error.message).toContain("withdrew");
  });

  test("leaves out a member whose own input, reference or publishing policy fails", async () => {
    const project = brokers({ alpha: "1" }).product(rows("x"), MONEY, { id: "raw" });
    project.spec("Product", "bravo", { tags: ["broker"], source: { product: "raw" }, contract: { columns: MONEY } });
    project.product(
      rows(1),
      { ...MONEY, id: { type: "integer", references: "raw.id" } },
      { id: "coda", tags: ["broker"] },
    );
    project.product(rows(1), MONEY, {
      id: "delta",
      tags: ["broker"],
      policies: [{ when: "publish", require: ["owner"] }],
    });
    const report = await project.call("publish", { select: ["delta", "t"], businessDate: DAY });
    expect([productIn(report).rows, failures(productIn(report), "warning")]).toEqual([1, { members: 3 }]);
  });

  test.each([
    ["it is not set", { alpha: "1", bravo: "x" }, { source: { incomplete: undefined } }, ["bravo"]],
    ["no member passes", { alpha: "x", bravo: "x" }, {}, ["alpha", "bravo"]],
    [
      "a rule reads the member",
      { alpha: "1", bravo: "x" },
      { quality: [{ assert: "(select count(*) from bravo) > 0" }] },
      ["bravo"],
    ],
  ])("the product is skipped if %s", async (_, amounts, fields, blocked_by) => {
    expect(await brokers(amounts, fields).publish()).toMatchObject({ status: "skipped", blocked_by });
  });

  test("whatever arrives when, the release has the last good rows of a growing set of members", async () => {
    const step = fc.tuple(fc.constantFrom("alpha", "bravo", "coda"), fc.constantFrom("1.00", "2.00", "x"));
    for (const steps of fc.sample(fc.array(step, { minLength: 6, maxLength: 6 }), { seed: 16, numRuns: 3 })) {
      const project = brokers({ alpha: undefined, bravo: undefined, coda: undefined });
      const files = {};
      let expected = [];
      for (const [id, amount] of steps) {
        files[id] = amount;
        await project.write(`${id}.csv`, rows(amount)).publish();
        const good = Object.entries(files)
          .filter(([, value]) => value !== "x")
          .sort();
        if (expected.every(([member]) => files[member] !== "x")) expected = good;
      }
      const actual = project.releases().length ? await published(project) : [];
      expect(actual.map(({ broker, amount }) => [broker, amount])).toEqual(expected);
    }
  });
});

describe("over several dates", () => {
  const day = (number) => `2026-10-${String(number).padStart(2, "0")}`;

  function dated(fields) {
    const project = brokers({}, fields);
    for (const id of ["alpha", "bravo", "coda"])
      project.product(undefined, MONEY, { id, tags: ["broker"], file: `${id}-{business_date}.csv` });
    project.spec("Product", "total", {
      source: { product: "t" },
      recipe: [{ select: ["broker"] }],
      contract: { columns: { broker: "string" } },
    });
    const send = (number, ids, first = number) => {
      const lines = Array.from({ length: 100 }, (_, row) => `${first * 1000 + row},${50 + ((row * first) % 17)}\n`);
      for (const id of ids) project.write(`${id}-${day(number)}.csv`, `id,amount\n${lines.join("")}`);
    };
    return { project, send, publish: (number, options) => project.publish({ businessDate: day(number), ...options }) };
  }

  test("an appended date is completed through a consumer, one member at a time", async () => {
    const { project, send, publish } = dated({ incremental: "append" });
    send(1, ["alpha"]);
    await publish(1, { id: "total" });
    send(2, ["alpha", "bravo", "coda"]);
    await publish(2, { id: "total" });
    await project.cli(["publish", "total", "--business-date", day(1)], { code: 3 });
    expect(project.releases().length).toBe(2);
    send(1, ["bravo"]);
    await publish(1, { id: "total" });
    expect((await senders(project)).length).toBe(500);
    expect((await senders(project, "total")).length).toBe(500);
  });

  test("an incremental member that fails is left out", async () => {
    const { project, send, publish } = dated();
    project.product(undefined, MONEY, {
      id: "coda",
      tags: ["broker"],
      file: "coda-{business_date}.csv",
      incremental: "append",
    });
    send(1, ["alpha", "bravo"]);
    expect((await publish(1)).rows).toBe(200);
    send(1, ["coda"]);
    expect([(await publish(1)).rows, (await publish(1)).status]).toEqual([300, "cached"]);
  });

  test("a history is not made without a member", async () => {
    const { send, publish } = dated({ incremental: "history" });
    send(1, ["alpha"]);
    expect((await publish(1)).error.message).toContain("Without bravo and coda");
  });

  test("one member's file that is sent again is not appended again", async () => {
    const { send, publish } = dated({ incremental: "append", contract: { columns: { broker: "string", ...MONEY } } });
    send(1, ["alpha", "bravo", "coda"]);
    await publish(1);
    send(2, ["alpha"]);
    send(2, ["bravo"], 1);
    expect(checkNamed(await publish(2), "repeated_delivery")).toMatchObject({
      status: "failed",
      message: expect.stringContaining("of bravo has"),
    });
    await publish(2, { accept: ["repeated_delivery"], reason: "The same again" });
    send(2, ["coda"]);
    expect((await publish(2)).rows).toBe(600);
  });

  test("the rows of members that are left out are no anomaly, here or downstream", async () => {
    const { send, publish } = dated();
    for (let number = 1; number <= 9; number++) {
      send(number, number < 9 ? ["alpha", "bravo", "coda"] : ["alpha"]);
      expect(await publish(number, { id: "total" })).toMatchObject({ status: "published", validation: "passed" });
    }
  });
});

test("a new member makes a new release, and impact shows it", async () => {
  const project = brokers({ alpha: "1" });
  await project.publish();
  project.product(rows(2), MONEY, { id: "bravo", tags: ["broker"] });
  expect((await project.call("impact")).changes).toMatchObject([{ product: "t", field: "source" }]);
  expect(await project.publish()).toMatchObject({ status: "published", rows: 2 });
  project.product(undefined, { ...MONEY, amount: nullable("decimal(10,2)") }, { id: "bravo", tags: ["broker"] });
  expect((await project.call("impact")).downstream).toEqual([{ product: "t", columns: ["amount"] }]);
});

test("columns match by name and keep every digit, with or without the member that has one", async () => {
  const project = brokers({ alpha: "1.25" }, { columns: { amount: "decimal(12,3)", note: nullable("string") } });
  project.product(
    "note,AMOUNT,id\nhi,0.125,1\n",
    { note: "string", AMOUNT: "decimal(4,3)", id: "integer" },
    { id: "bravo", tags: ["broker"] },
  );
  expect(await project.acceptedText()).toBe("broker,id,amount,note\nalpha,1,1.250,\nbravo,1,0.125,hi\n");
  project.remove("bravo.csv");
  expect(await project.acceptedText()).toBe("broker,id,amount,note\nalpha,1,1.250,\n");
});

test("a failing row names its sender's file, and a column that one member classifies is masked", async () => {
  const project = brokers({ alpha: "1" }, { quality: [{ name: "small", check: "amount < 50" }] });
  const columns = { ...MONEY, amount: { type: "decimal(10,2)", classification: "pii" } };
  await project.product("id,amount\n1,2\n\n2,98765\n", columns, { id: "bravo", tags: ["broker"] }).check();
  const found = (await project.call("rows", "t")).rows;
  expect(found).toMatchObject([{ check: "small", file: "bravo.csv", row: 4 }]);
  expect(JSON.stringify(found)).not.toContain("98765");
});

test("products works as a named input, with a list of ids", async () => {
  const project = brokers({ alpha: "1", bravo: "2" }).product("id,amount\n1,3\n", MONEY, {
    inputs: { sent: { products: ["alpha", "bravo"] } },
    quality: [{ assert: "sum(amount) = (select sum(amount) from sent)" }],
  });
  expect((await project.check()).status).toBe("completed");
});

test("extra columns that do not fit together fail the check schema", async () => {
  const project = brokers({ alpha: "1" }, { contract: { allow_extra: true, columns: MONEY } });
  project.product("id,amount,broker\n1,1,forged\n", MONEY, {
    id: "bravo",
    tags: ["broker"],
    contract: { allow_extra: true },
  });
  expect(failures(await project.check())).toEqual({ schema: 1 });
});

test("lineage leads to each member's column", async () => {
  const { said } = await brokers({ alpha: "1", bravo: "2" }).cli("lineage t --column amount");
  expect(said).toMatch(/alpha\.amount[\s\S]*bravo\.amount/);
});

test("catalogs hear only of the members that a release has", async () => {
  const project = brokers({ alpha: "1", bravo: "x" }).write(
    "dataraft.yaml",
    "catalogs: [{ openlineage: events.jsonl }]",
  );
  const { warnings } = await project.call("publish", { select: ["t"], businessDate: DAY });
  const { eventType, inputs } = JSON.parse(project.read("events.jsonl").trim().split("\n").at(-1));
  expect([warnings, eventType]).toEqual([[], "COMPLETE"]);
  expect(JSON.stringify(inputs)).toContain("alpha");
  expect(JSON.stringify(inputs)).not.toContain("bravo");
});

test("a test gives rows to the members, or to the stacked source", async () => {
  const project = brokers({ alpha: undefined, bravo: undefined });
  const stacked = [{ broker: "alpha", id: 1, amount: 5 }];
  project.spec("Test", "whole", { product: "t", given: { t: stacked }, expect: { rows: stacked } });
  const given = { alpha: [{ id: 1, amount: 5 }], bravo: [{ id: 1, amount: "x" }] };
  project.spec("Test", "parts", { product: "t", given, expect: { warned: ["members"], rows: stacked } });
  expect((await project.call("test")).tests.map(({ status, failures }) => [status, failures])).toEqual([
    ["passed", []],
    ["passed", []],
  ]);
});

describe("validate", () => {
  const member = (columns) => brokers({ alpha: "1" }).product(undefined, columns, { id: "bravo", tags: ["broker"] });

  test.each([
    ["an empty selection", () => brokers({}, { tags: ["broker"] }), /^unknown-id: No other product has the tag broker/],
    [
      "an unknown id",
      () => brokers({ alpha: "1" }, { source: { products: ["alpha", "alfa"] } }),
      /^unknown-id: .*alfa/,
    ],
    [
      "the product's own id",
      () => brokers({ alpha: "1" }, { source: { products: ["alpha", "t"] } }),
      /^dependency-cycle/,
    ],
    ["another kind of selector", () => brokers({ alpha: "1" }, { source: { products: "+alpha" } }), /^invalid-value/],
    ["types that differ", () => member({ ...MONEY, id: "string" }), /^type-mismatch: .*id.*alpha.*bravo/],
    ["a float beside a decimal", () => member({ ...MONEY, amount: "number" }), /^type-mismatch/],
    ["a member without a required column", () => member({ id: "integer" }), /^contract-mismatch: .*bravo.*amount/],
    ["a column that the contract lacks", () => member({ ...MONEY, fee: "integer" }), /^contract-mismatch: .*fee/],
    ["a label that is a member's column", () => member({ ...MONEY, Broker: "string" }), /^duplicate-name: .*bravo/],
    [
      "a member that reads the product",
      () =>
        brokers({ alpha: "1" }).spec("Product", "bravo", {
          tags: ["broker"],
          source: { product: "t" },
          recipe: [{ drop: ["broker"] }],
          contract: { columns: MONEY },
        }),
      /^dependency-cycle: .*bravo -> t -> bravo/,
    ],
  ])("refuses %s", async (_, project, expected) => {
    expect(await problems(project())).toContainEqual(expect.stringMatching(expected));
  });
});
