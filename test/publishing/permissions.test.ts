import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { PUBLISH } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";

const PLAIN = { day: "date", email: "string" };
const CLASSIFIED = { day: "date", email: { type: "string", classification: "pii" } };
const ROWS = "day,email\n2026-10-01,a@example.org\nnever,b@example.org\n";
const QUARANTINE = { quarantine_invalid: "1 row" };

function withUmask(umask) {
  return { launcher: ["sh", "-c", `umask ${umask}; exec "$0" "$@"`, process.execPath] };
}

/** The permissions of the store's files whose paths match, in octal. */
function modes(project, pattern) {
  return readdirSync(project.path("releases"), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => (statSync(project.path(`releases/${name}`)).mode & 0o777).toString(8));
}

test.each([
  ["022", CLASSIFIED, "640", "644"],
  ["002", CLASSIFIED, "660", "664"],
  ["077", CLASSIFIED, "600", "600"],
  ["022", PLAIN, "644", "644"],
])("under umask %s, rows and reports of %j get mode %s, and manifests %s", async (umask, columns, rows, manifest) => {
  const project = new Sandbox()
    .product(ROWS, columns, QUARANTINE)
    .spec("Metric", "m", { product: "t", value: "count(*)", dimensions: ["email"], approved: true });
  await project.cli([...PUBLISH, "t"], withUmask(umask));
  await project.cli("report freeze r --metric m --by email", withUmask(umask));
  expect(modes(project, /\.parquet$|_reports\/r\.json$/)).toEqual([rows, rows, rows]);
  expect(modes(project, /manifest\.json$/)).toEqual([manifest]);
});

test("classifying a column restricts the reports that were frozen from that product", async () => {
  const project = new Sandbox().product(ROWS, PLAIN, QUARANTINE).product(ROWS, PLAIN, { ...QUARANTINE, id: "other" });
  await project.cli([...PUBLISH, "t", "other"], withUmask("022"));
  for (const product of ["t", "other"]) {
    project.spec("Metric", `m_${product}`, { product, value: "count(*)", dimensions: ["email"], approved: true });
    await project.cli(`report freeze ${product} --metric m_${product} --by email`, withUmask("022"));
  }
  await project.product(ROWS, CLASSIFIED, QUARANTINE).publish();
  expect([modes(project, /_reports\/t\./), modes(project, /_reports\/other\./)]).toEqual([["640"], ["644"]]);
});

test("a row that cannot be split into cells is restricted too", async () => {
  const project = new Sandbox().product("day,email\n2026-10-01,a@example.org\n2026-10-01,b,c\n", CLASSIFIED);
  await project.cli("run t", { code: 1, ...withUmask("022") });
  expect(modes(project, /\.parquet$/)).toEqual(["640"]);
});

test("classifying a column restricts kept partitions, earlier releases and earlier failing rows", async () => {
  const fields = { ...QUARANTINE, partition_by: "day" };
  const project = new Sandbox().product(ROWS, PLAIN, fields).product(ROWS, PLAIN, { ...QUARANTINE, id: "other" });
  await project.cli([...PUBLISH, "t", "other"], withUmask("022"));
  await project.write("t.csv", ROWS.replace("a@", "c@")).cli([...PUBLISH, "t"], withUmask("022"));
  await project
    .product("day,email\n2026-10-02,d@example.org\n", CLASSIFIED, fields)
    .cli([...PUBLISH, "t"], withUmask("022"));
  expect(modes(project, /(^t\/|\/t-).*\.parquet$/)).toEqual(Array(5).fill("640"));
  expect(new Set(modes(project, /other.*\.parquet$/))).toEqual(new Set(["644"]));
  await project.cli("verify");
});
