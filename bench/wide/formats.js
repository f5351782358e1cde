// A publication from each kind of file, and into each.
import { readFileSync, writeFileSync } from "node:fs";
import { PAYMENTS, payments, sql, withPayments } from "../support.js";
import { copied, csv, publishing, TYPES } from "./cases.js";

const ALL = "select * replace (cast(amount as decimal(12,2)) as amount)";

export async function* sources(rows) {
  const bench = await withPayments(rows);
  const typed = `${ALL} from (${payments(rows)})`;
  const text = readFileSync(bench.path("payments.csv"), "utf8");
  const save = (name, content, encoding) => writeFileSync(bench.path(name), content, encoding);
  // Where the engine cannot read a file by itself, the least is what the same rows take as plain CSV.
  const from = (name, file, table = csv("payments.csv"), settings = {}) => {
    bench.product("payments", { ...PAYMENTS, source: { file, ...settings } });
    return publishing(`from ${name}`, bench, { hashed: file.includes("*") ? [] : [file], statements: copied(table) });
  };
  yield from("CSV", "payments.csv");
  bench.once("run --out in.xlsx");
  yield from("XLSX", "in.xlsx");
  await bench.write("in.tsv", typed, "delimiter '\t'");
  yield from("TSV", "in.tsv", csv("in.tsv", "delim = '\t'"));
  await bench.write("in.csv.gz", typed);
  yield from("gzipped CSV", "in.csv.gz", csv("in.csv.gz"));
  await bench.write("in.parquet", typed);
  yield from("Parquet", "in.parquet", "'in.parquet'");
  await bench.write("in.jsonl", typed, "format json");
  yield from("JSON Lines", "in.jsonl", `read_json('in.jsonl', ${TYPES})`);
  await bench.write("in.json", typed, "format json, array true");
  yield from("a JSON array", "in.json", `read_json('in.json', ${TYPES})`);

  await bench.write("quoted.csv", typed, "force_quote *, new_line '\\r\\n'");
  yield from("CSV, all quoted", "quoted.csv", csv("quoted.csv"));
  const european = "replace(format('{:,.2f}', amount * 100), ',', '_').replace('.', ',').replace('_', '.') as amount";
  await bench.write(
    "de.csv",
    `select * replace (${european}, strftime(day, '%d.%m.%Y') as day) from (${typed})`,
    "delimiter ';'",
  );
  yield from("CSV with 1.234,50 and 31.12.2026", "de.csv", undefined, {
    decimal: ",",
    thousands: ".",
    date_format: "%d.%m.%Y",
  });
  save("padded.csv", text.replaceAll(",", " , "));
  yield from("CSV with padded cells", "padded.csv");
  const total = text.split("\n").reduce((sum, line) => sum + (Number(line.split(",")[3]) || 0), 0);
  save("report.csv", `Payments\n\n${text}Total,,,${total.toFixed(2)},\n`);
  yield from("CSV with a title and a footer", "report.csv", undefined, { skip_footer: 1 });
  save("mixed.csv", text.replaceAll("7\n", "7\r\n"));
  yield from("CSV with mixed line ends", "mixed.csv");
  save("latin.csv", text.replaceAll("ref", "réf"), "latin1");
  yield from("CSV in windows-1252", "latin.csv", undefined, { encoding: "windows-1252" });
  save("wide.csv", `\ufeff${text}`, "utf16le");
  yield from("CSV in UTF-16", "wide.csv", undefined, { encoding: "utf-16le" });
  for (let n = 0; n < 100; n++) await bench.write(`parts/${n}.csv`, payments(rows / 100, undefined, (n * rows) / 100));
  yield from("100 CSV files", "parts/*.csv", csv("parts/*.csv"));

  await sql(`attach '${bench.path("in.duckdb")}' as db; create table db.payments as ${typed}; detach db`);
  bench.product("payments", { ...PAYMENTS, source: { duckdb: "in.duckdb", table: "payments" } });
  yield publishing("from DuckDB", bench, {
    statements: ["attach 'in.duckdb' as db (read_only)", ...copied("db.payments")],
  });
}

export async function* targets(rows) {
  const bench = await withPayments(rows);
  const into = (name, target, ...statements) => {
    bench.product("payments", { ...PAYMENTS, outputs: [{ id: "p", target: { ...target, overwrite: true } }] });
    return publishing(`into ${name}`, bench, {
      hashed: ["payments.csv"],
      statements: copied(csv("payments.csv"), ...statements),
    });
  };
  yield into("CSV", { file: "out.csv" }, "copy t to 'least.csv'");
  yield into("TSV", { file: "out.tsv" }, "copy t to 'least.tsv' (delimiter '\t')");
  yield into("gzipped CSV", { file: "out.csv.gz" }, "copy t to 'least.csv.gz'");
  yield into("CSV in windows-1252", { file: "latin.csv", encoding: "windows-1252" }, "copy t to 'least.csv'");
  yield into("JSON Lines", { file: "out.jsonl" }, "copy t to 'least.jsonl' (format json)");
  yield into("Parquet", { file: "out.parquet" }, "copy t to 'port.parquet'");
  // A workbook is packed text, with every value between tags.
  yield into("XLSX", { file: "out.xlsx" }, "copy t to 'least.jsonl.gz' (format json)");
  yield into(
    "DuckDB",
    { duckdb: "out.duckdb", table: "payments" },
    "attach 'least.duckdb' as db",
    "create or replace table db.t as from t",
  );
}
