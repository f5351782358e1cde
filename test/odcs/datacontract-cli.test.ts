// Properties in the shapes that the importers of datacontract-cli write.
import { expect, test } from "vitest";
import { failures } from "../support/sandbox.js";
import { imported, LOCAL, odcs } from "./support.js";

const custom = (values) => ({
  customProperties: Object.entries(values).map(([property, value]) => ({ property, value })),
});
const number = (physicalType, rest) => ({ logicalType: "number", physicalType, ...rest });

/** Imports each property as a column of one table. */
async function columnsOf(properties, files) {
  const result = await imported(odcs(properties.map((property, index) => ({ name: `c${index}`, ...property }))), files);
  return { ...result, columns: Object.values(result.documents[0].columns) };
}

test("types are refined by precision, scale, the physical type and the format", async () => {
  const cases = [
    [number("DECIMAL", custom({ precision: 20, scale: 2 })), "decimal(20,2)"],
    [number("decimal", custom({ precision: "10", scale: "0" })), "decimal(10,0)"],
    [number("NUMERIC", custom({ precision: 9 })), "decimal(9,0)"],
    [number("NUMBER", custom({ scale: 4 })), "decimal(38,4)"],
    [number("DECIMAL", { logicalTypeOptions: { precision: 12, scale: 3 } }), "decimal(12,3)"],
    [number("DECIMAL(12, 3)", { logicalTypeOptions: { precision: 12, scale: 3 } }), "decimal(12,3)"],
    [number("bytes", custom({ precision: 4, scale: 2 })), "decimal(4,2)"],
    [number(undefined, custom({ precision: 4, scale: 2 })), "decimal(4,2)"],
    [number("Decimal64(4)"), "decimal(38,4)"],
    [number("decimal128(10, 2)"), "decimal(10,2)"],
    [number("BIGNUMERIC(30, 10)"), "decimal(30,10)"],
    [{ logicalType: "date", physicalType: "smalldatetime" }, "timestamp"],
    [{ logicalType: "date", logicalTypeOptions: { format: "date-time" } }, "timestamp"],
    [{ logicalType: "date", logicalTypeOptions: { format: "date" } }, "date"],
  ];
  const { columns, notes } = await columnsOf(cases.map(([property]) => property));
  expect(columns.map(({ type }) => type)).toEqual(cases.map(([, type]) => type));
  expect(notes.map(({ name }) => name)).toEqual(["id", "status"]);
});

test("Avro's timestamps and Parquet's unsigned integers get types that hold them", async () => {
  const { columns } = await columnsOf([
    { logicalType: "date", physicalType: "long" },
    { logicalType: "date", physicalType: "int" },
    { logicalType: "integer", physicalType: "uint64" },
  ]);
  expect(columns.map(({ type }) => type)).toEqual(["timestamp", "date", "decimal(20,0)"]);
});

test("a float's precision makes no decimal, and a decimal that becomes a double is noted", async () => {
  const { columns, lost } = await columnsOf([
    number("FLOAT", custom({ precision: 24, scale: 0 })),
    number("DECIMAL"),
    number("DECIMAL", custom({ precision: 76, scale: 38 })),
  ]);
  expect(columns.map(({ type }) => type)).toEqual(["number", "number", "number"]);
  expect(lost("detail")).toEqual(expect.arrayContaining(["t.c1.physicalType", "t.c2.physicalType"]));
});

test("an imported decimal keeps digits that a double would lose", async () => {
  const csv = "c0\n123456789012345678.91\n";
  const { project } = await columnsOf([number("DECIMAL", custom({ precision: 20, scale: 2 }))], { "t.csv": csv });
  expect(await project.acceptedText()).toBe(csv);
});

test("allowed values are enforced wherever they are written", async () => {
  const { project, complete } = await columnsOf(
    [
      { logicalType: "string", logicalTypeOptions: { enum: ["a", null] } },
      { logicalType: "string", ...custom({ enum: ["a"] }) },
      { logicalType: "integer", ...custom({ enum: "[9007199254740993, null]" }) },
      { logicalType: "string", physicalType: "enum", ...custom({ avroType: "enum", avroSymbols: ["a"] }) },
    ],
    { "t.csv": "c0,c1,c2,c3\na,a,9007199254740993,a\nb,b,9007199254740992,b\n" },
  );
  expect(complete).toBe(true);
  expect(failures(await project.check())).toEqual({ "enum:c0": 1, "enum:c1": 1, "enum:c2": 1, "enum:c3": 1 });
});

test("allowed values that cannot be read are a lost check", async () => {
  const { lost } = await columnsOf([{ logicalType: "string", ...custom({ enum: "[a, b" }) }]);
  expect(lost("check")).toEqual(["customProperties.enum"]);
});

test("a server's delimiter may be a custom property", async () => {
  const text = odcs([{ name: "a" }, { name: "b" }], {}, { servers: [{ ...LOCAL, ...custom({ delimiter: "^" }) }] });
  const { project } = await imported(text, { "t.csv": "a^b\n1^2\n" });
  expect(await project.accepted()).toEqual([{ a: "1", b: "2" }]);
});

test("the custom property pii classifies a column that has no classification", async () => {
  const { columns } = await columnsOf([
    custom({ pii: "True" }),
    custom({ pii: false }),
    { classification: "restricted", ...custom({ pii: true }) },
  ]);
  expect(columns.map(({ classification }) => classification)).toEqual(["pii", undefined, "restricted"]);
});
