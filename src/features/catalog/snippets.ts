// Code that an analyst can copy to read a product's data: SQL, and Python with Polars.
import { posix } from "node:path";
import { escapeGlob, literal, readPath } from "../../base/quote.js";
import { qualified, splitTableName } from "../../base/table-name.js";
import { shellWord } from "../../base/words.js";
import { delimiterOf, isGzip, isUtf8Name } from "../../spec/file-format.js";
import { parseRemote, type RemoteUrl } from "../../spec/remote-file.js";
import type { FileTargetSpec } from "../../spec/schema/product.js";
import type { ReleaseColumn } from "../../store/records/manifest.js";
import { type ColumnType, isNested, parseType } from "../../types/column-type.js";
import { engineType, TEXT } from "../../types/engine-types.js";

export interface Snippet {
  /** Such as `SQL (DuckDB)`. */
  language: string;
  code: string;
}

export type FileStyle = Omit<FileTargetSpec, "file"> & Required<Pick<FileTargetSpec, "format">>;

/** A JSON string is also a Python string. */
const quoted = (text: string): string => JSON.stringify(text);

function duckDb(location: string, ...lines: string[]): Snippet {
  const signIn =
    parseRemote(location)?.scheme === "s3" ? ["create or replace secret (type s3, provider credential_chain);"] : [];
  return { language: "SQL (DuckDB)", code: [...signIn, ...lines].join("\n") };
}

function python(modules: readonly string[], ...lines: string[]): Snippet {
  return { language: "Python", code: [...modules.map((name) => `import ${name}`), "", ...lines].join("\n") };
}

const POLARS = "polars as pl";

/** The options are on lines of their own, since a list of types can be long. */
function call(name: string, first: string, options: readonly (string | false | undefined)[]): string {
  const given = options.filter(Boolean);
  return given.length ? `${name}(\n    ${[first, ...given].join(",\n    ")}\n)` : `${name}(${first})`;
}

/** DuckDB would take a folder such as `day=1` for a column. */
function withoutHive(path: string): string | false {
  return path.includes("=") && "hive_partitioning = false";
}

function polarsType(type: ColumnType, { date_format }: FileStyle): string {
  if (type.kind === "decimal") return `Decimal(${type.precision}, ${type.scale})`;
  const types: Partial<Record<ColumnType["kind"], string>> = {
    integer: "Int64",
    number: "Float64",
    boolean: "Boolean",
    date: date_format ? "String" : "Date",
    time: "Time",
    datetime: "Datetime",
    timestamp: 'Datetime(time_zone="UTC")',
  };
  return types[type.kind] ?? "String";
}

function duckDbEncoding(encoding: string): string {
  if (/^(latin-?1|iso-?8859-?1)$/i.test(encoding)) return "latin-1";
  return /^utf-?16/i.test(encoding) ? "utf-16" : encoding.toUpperCase().replace(/^WIN(DOWS)?-?/, "CP");
}

type Options = (string | false | undefined)[];

/** The types are given, because a reader that guesses would turn the text 007 into 7, and a decimal into a float. */
function csvOptions(
  style: FileStyle,
  columns: readonly ReleaseColumn[],
): { sql: Options; polars: Options; suffix: string } {
  const { format, decimal, date_format, encoding } = style;
  const delimiter = delimiterOf(style.delimiter ?? (format === "tsv" ? "\t" : decimal === "," ? ";" : ","));
  const typed = columns.map(({ name, type }) => ({ name, type: parseType(type) ?? ({ kind: "string" } as const) }));
  const sqlTypes = typed.map(({ name, type }) => `${literal(name)}: '${isNested(type) ? TEXT : engineType(type)}'`);
  const polarsTypes = typed.map(({ name, type }) => `${quoted(name)}: pl.${polarsType(type, style)}`);
  const dates = typed.flatMap(({ name, type }) => (type.kind === "date" ? quoted(name) : []));
  const other = isUtf8Name(encoding) ? undefined : encoding;
  return {
    sql: [
      `delim = ${literal(delimiter.replace("\t", "\\t"))}, quote = '"', escape = '"', comment = ''`,
      "header = true, skip = 0, allow_quoted_nulls = false",
      decimal === "," && "decimal_separator = ','",
      date_format && `dateformat = ${literal(date_format)}`,
      other && `encoding = ${literal(duckDbEncoding(other))}`,
      `types = {${sqlTypes.join(", ")}}`,
    ],
    polars: [
      delimiter !== "," && `separator=${quoted(delimiter)}`,
      decimal === "," && "decimal_comma=True",
      other && `encoding=${quoted(other)}`,
      `schema_overrides={${polarsTypes.join(", ")}}`,
    ],
    suffix:
      date_format && dates.length
        ? `.with_columns(pl.col(${dates.join(", ")}).str.to_date(${quoted(date_format)}))`
        : "",
  };
}

const READERS = {
  csv: ["read_csv", "read_csv"],
  tsv: ["read_csv", "read_csv"],
  parquet: ["read_parquet", "read_parquet"],
  jsonl: ["read_ndjson", "read_ndjson"],
  xlsx: ["read_xlsx", "read_excel"],
} as const;

/** Neither DuckDB nor Polars reads SFTP, so such a file is downloaded first. */
function download({ user, host, port, path }: RemoteUrl): Snippet {
  // sftp reads a relative path from the home folder, splits it at spaces, and expands globs.
  const remote = `${user}@${host}:${path.replace(/^\/~\//, "").replace(/[*?[\]\\\s"'#]/g, "\\$&")}`;
  const code = `sftp ${port === "22" ? "" : `-P ${shellWord(port)} `}${shellWord(remote)} .`;
  return { language: "Shell, to download it first", code };
}

function polarsFile(location: string, { format, encoding }: FileStyle, options: Options, suffix: string): Snippet {
  const reader = `pl.${READERS[format][1]}`;
  const isInBucket = parseRemote(location) !== undefined;
  const needsBytes = format === "xlsx" || !isUtf8Name(encoding);
  const fromBytes = (module: string, how = ""): Snippet =>
    python(
      [module, POLARS],
      `with ${module}.open(${quoted(location)}${how}) as file:`,
      "    content = file.read()",
      `df = ${call(reader, "content", options)}${suffix}`,
    );
  // Polars reaches a bucket only with its lazy readers, and those know neither workbooks nor encodings.
  if (isInBucket && needsBytes) return fromBytes("fsspec", ', compression="infer"');
  // It would decode the compressed bytes, and then find no rows.
  if (isGzip(location) && needsBytes) return fromBytes("gzip");
  const hasGlob = escapeGlob(location) !== location && format !== "jsonl" && format !== "xlsx";
  const read = (name: string): string => call(name, quoted(location), [...options, hasGlob && "glob=False"]);
  const table = isInBucket ? `${read(reader.replace("read", "scan"))}.collect()` : read(reader);
  return python([POLARS], `df = ${table}${suffix}`);
}

export function fileSnippets(location: string, style: FileStyle, columns: readonly ReleaseColumn[]): Snippet[] {
  const url = parseRemote(location);
  if (url?.scheme === "sftp") return [download(url), ...fileSnippets(posix.basename(url.path), style, columns)];
  const [reader] = READERS[style.format];
  const { sql, polars, suffix } =
    reader === "read_csv" ? csvOptions(style, columns) : { sql: [], polars: [], suffix: "" };
  const hive = style.format !== "xlsx" && withoutHive(location);
  return [
    duckDb(location, `select * from ${call(reader, readPath(location), [...sql, hive])};`),
    polarsFile(location, style, polars, suffix),
  ];
}

/** For the Parquet files that a JSON record in `folder` lists. */
export function listedFilesSnippets(folder: string, record: string): Snippet[] {
  const isRemote = folder.includes("://");
  const paths = `select list(${literal(`${folder}/`)} || file.path) from (select unnest(files) as file from read_json(${readPath(`${folder}/${record}`)}))`;
  return [
    duckDb(
      folder,
      `set variable files = (${paths});`,
      `select * from ${call("read_parquet", "getvariable('files')", [withoutHive(folder)])};`,
    ),
    python(
      ["json", ...(isRemote ? ["fsspec"] : []), POLARS],
      `folder = ${quoted(`${folder}/`)}`,
      `with ${isRemote ? "fsspec." : ""}open(folder + ${quoted(record)}) as record:`,
      '    files = [folder + file["path"] for file in json.load(record)["files"]]',
      "df = pl.read_parquet(files)",
    ),
  ];
}

export function deltaSnippets(location: string): Snippet[] {
  return [
    duckDb(location, `select * from delta_scan(${literal(location)});`),
    python([POLARS], `df = pl.read_delta(${quoted(location)})`),
  ];
}

/** `date` selects one delivery of a table to which each is appended. */
function selectFrom(table: string, date?: string): string {
  return `select * from ${table}${date ? ` where business_date = date ${literal(date)}` : ""}`;
}

export function duckDbSnippets(file: string, table: string, date?: string): Snippet[] {
  const name = qualified(splitTableName(table));
  return [
    duckDb(file, `attach ${literal(file)} as delivered (read_only);`, `${selectFrom(`delivered.${name}`, date)};`),
    python(
      ["duckdb"],
      `with duckdb.connect(${quoted(file)}, read_only=True) as connection:`,
      `    df = connection.sql(${quoted(selectFrom(name, date))}).pl()`,
    ),
  ];
}

export function postgresSnippets(url: string, table: string, date?: string): Snippet[] {
  const query = selectFrom(qualified(splitTableName(table, (part) => part.toLowerCase())), date);
  return [
    { language: "SQL (PostgreSQL)", code: `${query};` },
    python(
      [POLARS],
      `df = pl.read_database_uri(${quoted(query)}, ${quoted(url.replace(/:\/\/([^/]*@)?/, "://USER:PASSWORD@"))})`,
    ),
  ];
}

export function trinoSnippets(url: string, table: readonly string[]): Snippet[] {
  const query = selectFrom(qualified(table));
  return [
    { language: "SQL (Trino)", code: `${query};` },
    python(
      [POLARS, "trino"],
      `connection = trino.dbapi.connect(${quoted(url)}, user="USER")`,
      `df = pl.read_database(${quoted(query)}, connection)`,
    ),
  ];
}
