// Small workbooks spelled out in XML, Parquet files from SQL, and what a refusal looks like.
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import yazl from "yazl";
import { Database } from "../../src/engines/duckdb/database.js";
import { checkNamed } from "../support/sandbox.js";

const LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

export function zip(parts, options = {}) {
  const file = new yazl.ZipFile();
  for (const [name, content] of Object.entries(parts)) file.addBuffer(Buffer.from(content), name, options);
  file.end();
  return buffer(file.outputStream);
}

/** A string is a text cell, a number a number cell, null no cell, and `{xml}` the cell as written. */
export function rows(...table) {
  const cell = (value) => {
    if (value === null) return "<c/>";
    if (typeof value === "string") return `<c t="inlineStr"><is><t>${value}</t></is></c>`;
    return value.xml ?? `<c><v>${value}</v></c>`;
  };
  return table.map((row) => `<row>${row.map(cell).join("")}</row>`).join("");
}

export function stored(value, attributes = "") {
  return { xml: `<c ${attributes}><v>${value}</v></c>` };
}

/** `sheets` is one sheet's rows, or rows by name. Style n has the nth of `formats`, a code or a built-in number. */
export function parts(sheets, { formats = [], strings = [], hidden = [], book = "", after = "" } = {}) {
  const named = Object.entries(typeof sheets === "string" ? { Sheet1: sheets } : sheets);
  const link = (id, type, target) => `<Relationship Id="${id}" Type="${LINKS}/${type}" Target="${target}"/>`;
  const codes = formats.map((code, n) => (code.length ? `<numFmt numFmtId="${164 + n}" formatCode="${code}"/>` : ""));
  const styles = formats.map((code, n) => `<xf numFmtId="${code.length ? 164 + n : code}"/>`);
  const tabs = named.map(
    ([name], n) => `<sheet name="${name}" r:id="s${n}" state="${hidden.includes(name) ? "hidden" : "visible"}"/>`,
  );
  return {
    "_rels/.rels": `<Relationships>${link("a", "officeDocument", "/xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${LINKS}">${book}<sheets>${tabs.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${named.map((_, n) => link(`s${n}`, "worksheet", `s${n}.xml`)).join("")}
      ${link("b", "styles", "styles.xml")}${link("c", "sharedStrings", "strings.xml")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs><xf numFmtId="0"/>${styles.join("")}</cellXfs></styleSheet>`,
    "xl/strings.xml": `<sst>${strings.map((text) => `<si>${text}</si>`).join("")}</sst>`,
    ...Object.fromEntries(
      named.map(([, xml], n) => [
        `xl/s${n}.xml`,
        `<worksheet><dimension ref="A1"/><sheetData>${xml}</sheetData>${after}</worksheet>`,
      ]),
    ),
  };
}

export function workbook(sheets, options) {
  return zip(parts(sheets, options));
}

export async function sql(statement) {
  const database = await Database.open({});
  try {
    return await (await database.connect()).rows(statement);
  } finally {
    database.close();
  }
}

/** The message and remedy of the failed check `readable`. */
export async function refusal(project) {
  const product = await project.check();
  const check = checkNamed(product, "readable");
  expect([product.status, check?.status], JSON.stringify(product)).toEqual(["blocked", "failed"]);
  expect(JSON.stringify(product)).not.toContain("SECRET");
  return `${check.message} ${check.remedy}`;
}
