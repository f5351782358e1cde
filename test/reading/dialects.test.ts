// Any table, written in any supported way, reads back the same, and a bad value is found at its spreadsheet row.
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { failures, nullable, Sandbox, table } from "../support/sandbox.js";
import { sample } from "./converting.js";

const TYPES = {
  policy_id: "integer",
  holder_name: "string",
  net_premium: "decimal(10,2)",
  start_date: "date",
  is_active: "boolean",
};
const one = fc.constantFrom;
const rarely = (arbitrary, usual) => fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, { arbitrary, weight: 1 });
const sometimes = rarely(fc.constant(true), false);

const words = fc.string({
  unit: one(..."abZ09éü ,;|\t\"'\\#\n", "\r\n", "\r", "NA", "null"),
  minLength: 1,
  maxLength: 6,
});
const rows = fc.record({
  policy_id: fc.integer({ min: -9, max: 9_999_999 }).map(String),
  holder_name: words.map((text) => text.replace(/^[ \t]+|[ \t]+$/g, "") || "x"),
  net_premium: rarely(one(""), undefined).chain((empty) =>
    fc.integer({ min: -999_999, max: 999_999_999 }).map((cents) => empty ?? (cents / 100).toFixed(2)),
  ),
  start_date: fc.nat(20_000).map((days) => new Date(days * 86_400_000).toISOString().slice(0, 10)),
  is_active: one("true", "false", ""),
});

/** What an input has to be told. */
const settings = fc.record({
  encoding: rarely(one("windows-1252", "utf-16le", "utf-16be"), undefined),
  decimal: rarely(one(","), undefined),
  thousands: rarely(one(" ", "'"), undefined),
  date_format: rarely(one("%d/%m/%Y"), undefined),
  nulls: rarely(one(["n/a"]), undefined),
  footer: rarely(one("^Checked"), undefined),
  header: rarely(one(false), undefined),
  trailing_delimiter: rarely(one(true), undefined),
});

/** What it has to find out. */
const habits = fc.record({
  delimiter: one(",", ";", "\t", "|"),
  ends: one(["\n"], ["\n"], ["\r\n"], ["\r\n"], ["\r"], ["\r\n", "\n", "\r"]),
  titles: rarely(
    fc.array(one(["Policy export"], [""], ["Made by", "Zoë"], ['The "Q3"\nfile'], ["policy id"]), { maxLength: 3 }),
    [],
  ),
  heading: one(
    (name) => name,
    (name) => name.toUpperCase(),
    (name) => name.replace("_", " "),
  ),
  padding: rarely(one(" ", "  "), ""),
  blank: rarely(one("", "", "  ", "separators"), undefined),
  ...Object.fromEntries(
    ["sepLine", "bom", "reversed", "quotesAll", "emptyColumn", "decomposed", "unended", "gzip"].map((name) => [
      name,
      sometimes,
    ]),
  ),
});

function spelled(name, value, source, habit) {
  if (value === "") return source.nulls?.[0] ?? "";
  if (name === "start_date" && source.date_format) return value.split("-").reverse().join("/");
  if (name === "is_active" && habit.quotesAll) return value.toUpperCase();
  if (name === "holder_name") return habit.decomposed && !source.encoding ? value.normalize("NFD") : value;
  if (name !== "net_premium") return value;
  return value.replace(/\B(?=(\d{3})+\.)/g, source.thousands ?? "").replace(".", source.decimal ?? ".");
}

/** The file's bytes, and the spreadsheet's number for each of the rows. */
function written(names, data, source, habit) {
  const { delimiter, padding } = habit;
  const hasHeader = source.header !== false;
  const order = habit.reversed && hasHeader ? names.toReversed() : names;
  // A single column shows no separator, so whatever could be one is quoted.
  const special = names.length > 1 ? `"\r\n${delimiter}` : '"\r\n,;|\t';
  const quoted = (cell) =>
    habit.quotesAll || [...special].some((mark) => cell.includes(mark)) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const line = (cells) =>
    cells.map((cell) => padding + quoted(cell) + padding).join(delimiter) +
    (habit.emptyColumn && (hasHeader || (names.length > 1 && source.trailing_delimiter)) ? delimiter : "");
  const lines = habit.sepLine ? [`sep=${delimiter}`] : [];
  if (hasHeader && names.length > 1) lines.push(...habit.titles.map((cells) => cells.map(quoted).join(delimiter)));
  if (hasHeader) lines.push(line(order.map(habit.heading)));
  const numbers = data.map((row, index) => {
    if (habit.blank !== undefined && index % 3 !== 1)
      lines.push(habit.blank === "separators" ? line(order.map(() => "")) : habit.blank);
    return lines.push(line(order.map((name) => spelled(name, row[name], source, habit))));
  });
  if (source.footer) lines.push("Checked by Zoë", "End");
  const ends = lines.map((_, index) => habit.ends[index % habit.ends.length]);
  if (habit.unended) ends[ends.length - 1] = "";
  const text = lines.map((content, index) => content + ends[index]).join("");
  const bytes = iconv.encode(text, source.encoding ?? "utf8", { addBOM: habit.bom });
  return { bytes: habit.gzip ? gzipSync(bytes) : bytes, numbers };
}

/** Writes each file's rows in its own way. Returns the place of each row. */
function deliver(sandbox, names, source, files) {
  const columns = Object.fromEntries(names.map((name) => [name, nullable(TYPES[name])]));
  const declared = source.header === false ? Object.fromEntries(names.map((name) => [name, TYPES[name]])) : undefined;
  sandbox.product(undefined, columns, { file: "in/*", source: { ...source, format: "csv", columns: declared } });
  return files.flatMap(([data, habit], index) => {
    const file = `in/${index}.csv${habit.gzip ? ".gz" : ""}`;
    const { bytes, numbers } = written(names, data, source, habit);
    sandbox.write(file, bytes);
    return numbers.map((row) => ({ file, row }));
  });
}

async function expectReadBack(names, source, files, isBad) {
  const sandbox = new Sandbox();
  deliver(sandbox, names, source, files);
  const shown = JSON.stringify([
    source,
    files.map(([data, habit]) => String(written(names, data, source, { ...habit, gzip: false }).bytes).slice(0, 500)),
  ]);
  const product = await sandbox.check("t", { out: sandbox.path("out.csv") });
  expect(
    product.checks.filter(({ message }) => message),
    shown,
  ).toEqual([]);
  const expected = files.flatMap(([data]) =>
    data.map((row) => Object.fromEntries(names.map((name) => [name, row[name]]))),
  );
  expect(JSON.stringify(table(sandbox.read("out.csv"))), shown).toBe(JSON.stringify(expected));
  if (!names.includes("policy_id")) return;

  let count = 0;
  const planted = files.map(([data, habit]) => [
    data.map((row) => (isBad(count++) ? { ...row, policy_id: "1.5" } : row)),
    habit,
  ]);
  const places = deliver(sandbox, names, source, planted).filter((_, index) => isBad(index));
  expect(failures(await sandbox.check()), shown).toEqual({ "type:policy_id": places.length });
  const found = (await sandbox.call("rows", "t", { limit: 1000 })).rows.map(({ file, row }) => ({ file, row }));
  expect(found, shown).toEqual(places);
}

const ALL = Object.keys(TYPES);
const someColumns = one(ALL, ALL, ALL, ["policy_id", "holder_name"], ["policy_id"], ["holder_name"]);
const file = fc.tuple(fc.array(rows, { minLength: 1, maxLength: 6 }), habits);
const RUNS = 40;

test.each(sample(fc.tuple(someColumns, settings, fc.array(file, { minLength: 1, maxLength: 6 })), RUNS))(
  "small files %# read back",
  (names, source, files) => expectReadBack(names, source, files, (index) => index % 2 === 0),
);

const [plain] = sample(habits, 1).map(({ heading }) => ({ heading, delimiter: ",", titles: [], padding: "" }));
const many = sample(rows, 1000);

test.each([
  ["LF and blank lines", { ends: ["\n"], blank: "" }, {}],
  ["CRLF, blank lines and a title", { ends: ["\r\n"], blank: "", titles: [["Export"], [""]] }, {}],
  ["CR and blank lines", { ends: ["\r"], blank: "" }, {}],
  ["mixed ends and padded quotes", { ends: ["\r\n", "\n", "\r", "\r"], padding: "  ", quotesAll: true }, {}],
  ["UTF-16 and a footer", { ends: ["\r\n"], bom: true }, { encoding: "utf-16le", footer: "^Checked" }],
])("a file of over 1 MiB with %s reads back, between two small ones", (_, habit, source) => {
  const [small, large] = [many.slice(0, 3), Array(32).fill(many).flat()];
  const files = [small, large, small].map((data) => [data, { ...plain, ...habit }]);
  expect(written(ALL, large, source, files[1][1]).bytes.length).toBeGreaterThan(1 << 20);
  return expectReadBack(ALL, source, files, (index) => index % 1000 === 4);
});
