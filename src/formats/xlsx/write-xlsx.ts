// Writes rows as a workbook of one sheet. The same rows give the same bytes.
import { createReadStream, createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import yazl from "yazl";
import { unavailable } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { number } from "../../base/words.js";
import { textOf } from "../../compile/render.js";
import { TEXT } from "../../types/engine-types.js";
import { countsOf, RAW_LINES, rendered, type WriteRequest, type Written } from "../write-request.js";
import { cellSql, formatCode, needsEscapes } from "./cell-sql.js";
import { columnName, SHEET } from "./cells.js";

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const LINKS = `${SCHEMAS}/officeDocument/2006/relationships`;
const OTHER_FORMAT = "Write it as .csv or .parquet instead.";
/** Lower numbers name Excel's built-in formats. */
const FIRST_FORMAT = 164;
/** After the default style come the header's, and then one for each number format. */
const HEADER_STYLE = 1;

function links(...targets: [type: string, target: string][]): string {
  const items = targets.map(
    ([type, target], index) => `<Relationship Id="rId${index + 1}" Type="${LINKS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join("")}</Relationships>`;
}

function styles(codes: readonly string[]): string {
  const style = (format: number, font: number): string =>
    `<xf numFmtId="${format}" fontId="${font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`;
  const font = (bold: string): string => `<font>${bold}<sz val="11"/><name val="Calibri"/></font>`;
  const formats = codes.map((code, index) => `<numFmt numFmtId="${FIRST_FORMAT + index}" formatCode="${code}"/>`);
  const all = [style(0, 0), style(0, 1), ...codes.map((_, index) => style(FIRST_FORMAT + index, 0))];
  return `<styleSheet ${MAIN}><numFmts count="${codes.length}">${formats.join("")}</numFmts>
<fonts count="2">${font("")}${font("<b/>")}</fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="${all.length}">${all.join("")}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;
}

function smallParts(codes: readonly string[]): Record<string, string> {
  const part = (name: string, type: string): string =>
    `<Override PartName="/xl/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  return {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
${part("workbook", "sheet.main")}${part("worksheets/sheet1", "worksheet")}${part("styles", "styles")}</Types>`,
    "_rels/.rels": links(["officeDocument", "xl/workbook.xml"]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${LINKS}"><sheets><sheet name="data" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": links(["worksheet", "worksheets/sheet1.xml"], ["styles", "styles.xml"]),
    "xl/styles.xml": styles(codes),
  };
}

/** Refuses data that Excel would truncate. Returns the number of rows, and the longest text length of each column. */
async function measure({ engine, query, fields }: WriteRequest): Promise<[rows: number, lengths: number[]]> {
  const longest = fields.map(({ name, type }) => {
    const text = textOf(identifier(name), type);
    // Excel counts a character past U+FFFF as two.
    const doubled = `regexp_replace(${text}, '[\\x{10000}-\\x{10FFFF}]', '..', 'g')`;
    return `max(length(case when strlen(${text}) > ${SHEET.cellLength} then ${doubled} else ${text} end))`;
  });
  const [found = []] = await engine.select(`select count(*), ${longest.join(", ")} from (${query})`);
  const [rows = 0, ...lengths] = found.map(Number);
  if (rows >= SHEET.rows) {
    const message = `${number(rows)} rows and a header do not fit the ${number(SHEET.rows)} rows of an Excel sheet.`;
    throw unavailable(message, OTHER_FORMAT);
  }
  const long = fields[lengths.findIndex((length) => length > SHEET.cellLength)];
  if (long) {
    const message = `A value of ${long.name} is longer than the ${number(SHEET.cellLength)} characters of an Excel cell.`;
    throw unavailable(message, OTHER_FORMAT);
  }
  return [rows, lengths];
}

async function sheetStart({ engine, fields }: WriteRequest, rows: number, lengths: number[]): Promise<string> {
  const places = fields.map(({ name }, index) => `(${index}, ${literal(name)}, '${columnName(index)}1')`);
  const headers = await engine.select<[string]>(
    `select ${cellSql("name", TEXT, "place", HEADER_STYLE, true)} from (values ${places.join(", ")}) as names(n, name, place) order by n`,
  );
  // Excel shows #### for a number or date that is wider than its column.
  const widths = fields.map(({ name }, index) => {
    const width = Math.min(Math.max(name.length, lengths[index] ?? 0, 8) + 2, 60);
    return `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`;
  });
  return `${XML}<worksheet ${MAIN}><dimension ref="A1:${columnName(fields.length - 1)}${rows + 1}"/>
<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols>${widths.join("")}</cols><sheetData><row r="1">${headers.join("")}</row>\n`;
}

export async function writeXlsx(request: WriteRequest): Promise<Written> {
  const { engine, fields, scratchFile, signal } = request;
  const [rows, lengths] = await measure(request);
  const start = await sheetStart(request, rows, lengths);
  const codes = [...new Set(fields.map(({ type }) => formatCode(type)))];
  // Escaping is slow to plan and to run, and few columns need it.
  const escapes = await countsOf(request, fields, (value, type) => needsEscapes(textOf(value, type)));
  const styleOf = (type: string): number => HEADER_STYLE + 1 + codes.indexOf(formatCode(type));
  const cells = fields.map(({ name, type }, index) =>
    cellSql(`c${index}`, type, `'${columnName(index)}' || line`, styleOf(type), escapes.has(name)),
  );
  // A stored table has row numbers, and is read in parallel.
  const table = await engine.materialise(rendered(request, (value) => value));
  const columns = fields.map(({ name }, index) => `${identifier(name)} as c${index}`);
  const body = scratchFile("xml");
  const numbered = `select cast(rowid + 2 as varchar) as line, ${columns.join(", ")} from ${table.name}`;
  await engine.write(
    `select concat('<row r="', line, '">', ${cells.join(", ")}, '</row>') from (${numbered})`,
    body,
    RAW_LINES,
  );
  await engine.drop(table);

  async function* sheet(): AsyncGenerator<Buffer> {
    yield Buffer.from(start);
    yield* createReadStream(body, { highWaterMark: 1 << 20 });
    yield Buffer.from("</sheetData></worksheet>");
  }
  const zip = new yazl.ZipFile();
  // A zip file stores local time, so this date gives the same bytes in every time zone.
  const options = { mtime: new Date(1980, 0, 1, 12), forceDosTimestamp: true, compressionLevel: 3 };
  for (const [name, xml] of Object.entries(smallParts(codes))) zip.addBuffer(Buffer.from(XML + xml), name, options);
  const output = zip.outputStream as Readable;
  const source = Readable.from(sheet()).on("error", (error) => output.destroy(error));
  zip.addReadStream(source, "xl/worksheets/sheet1.xml", options);
  zip.end();
  const path = scratchFile("xlsx");
  await pipeline(output, createWriteStream(path), { signal }).finally(() => source.destroy());
  return { path, rows, escaped: 0 };
}
