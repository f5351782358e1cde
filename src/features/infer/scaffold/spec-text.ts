// Writes an inference as a product spec. The YAML library escapes headers and paths.
import { Document, isScalar, type Node, stringify, type YAMLMap } from "yaml";
import { identifier, literal } from "../../../base/quote.js";
import { list } from "../../../base/words.js";
import { typeName } from "../../../types/column-type.js";
import type { Inference, InferredColumn } from "../infer.js";
import type { Note } from "../notes.js";
import type { Suggestion } from "../suggestions.js";
import { FOOTER_RULE_NOTE, footerRule } from "./footer-rule.js";

/** The format that all columns of this kind share. ISO values can still be read when a format is set. */
function commonFormat(columns: readonly InferredColumn[], kind: string): string | undefined {
  const [format, other] = new Set(columns.flatMap(({ type, style }) => (type.kind === kind && style?.format) || []));
  return other ? undefined : format;
}

function unlessEmpty<T>(entries: [string, T][]): Map<string, T> | undefined {
  return entries.length ? new Map(entries) : undefined;
}

function comment(text: string): string {
  const lines = text.replace(/\p{C}|\s/gu, " ").match(/\S.{0,98}(?= |$)|\S+/g) ?? [];
  return lines.map((line) => ` ${line}`).join("\n");
}

/** Written so that it can be pasted into the column's braces. */
function suggestionText({ settings, reason }: Suggestion): string {
  const entries = Object.entries(settings).map(([name, value]) => {
    const yaml = stringify(value, { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 }).trim();
    return `${name}: ${typeof value === "string" ? value : yaml}`;
  });
  return ` Suggestion, since ${reason}:\n   ${entries.join(", ")}`;
}

export interface SpecParts {
  id: string;
  /** The source's settings that say where its rows are. */
  place: Record<string, unknown>;
  inference: Inference;
  notes: readonly Note[];
  suggestions: readonly Suggestion[];
}

/** The path with a placeholder for each date in it. Undefined if it has none. */
function withBusinessDate(path: string): string | undefined {
  const dated = path.replace(/(?<!\d)20\d\d([-_]?)(?:0\d|1[0-2])\1[0-3]\d(?!\d)/g, (_, mark: string) =>
    mark === "-" ? "{business_date}" : `{business_date:%Y${mark}%m${mark}%d}`,
  );
  return dated === path ? undefined : dated;
}

export function specText({ id, place, inference, notes, suggestions }: SpecParts): string {
  const { settings, columns, sharedMarkers, key, rows } = inference;
  const document = new Document();
  const inline = (value: object): Node => document.createNode(value, { flow: true });
  const sharedIn = ({ nulls }: InferredColumn): string[] => nulls.filter((mark) => sharedMarkers.includes(mark));
  const nulls = [...new Set([...(settings.nulls ?? []), ...columns.flatMap((column) => column.nulls)])].filter(
    (mark) => !sharedMarkers.includes(mark),
  );
  const formats: Record<string, string | undefined> = {
    date: commonFormat(columns, "date"),
    timestamp: commonFormat(columns, "timestamp"),
  };
  const [onlyCurrency, otherCurrency] = new Set(columns.flatMap(({ style }) => style?.currency ?? []));
  const currency = otherCurrency ? undefined : onlyCurrency;
  const thousands = columns.find(({ style }) => style?.thousands)?.style?.thousands;
  const rule = footerRule(inference);
  const inputs = columns.flatMap((column): [string, string | Node][] => {
    const { name, header } = column;
    const format = formats[column.type.kind] ? undefined : column.style?.format;
    const isEmptied = sharedIn(column).length > 0;
    const own = {
      header,
      format,
      currency: currency ? undefined : column.style?.currency,
      percent: column.style?.percent,
    };
    if (Object.values(own).some((value) => value !== undefined))
      return [[name, inline({ type: isEmptied ? "string" : undefined, ...own })]];
    return isEmptied || settings.header === false ? [[name, isEmptied ? "string" : typeName(column.type)]] : [];
  });
  const emptied = columns.flatMap((column): [string, string][] => {
    const name = identifier(column.name);
    const sql = sharedIn(column).reduce((inner, mark) => `nullif(${inner}, ${literal(mark)})`, name);
    return sql === name ? [] : [[column.name, sql]];
  });
  const outputs = columns.map(({ name, type, nullable }): [string, string | Node] => [
    name,
    nullable ? inline({ type: typeName(type), nullable }) : typeName(type),
  ]);
  document.contents = document.createNode({
    kind: "Product",
    id,
    source: {
      ...place,
      decimal: thousands === "." ? undefined : columns.find(({ style }) => style?.decimal)?.style?.decimal,
      thousands,
      currency,
      date_format: formats.date,
      timestamp_format: formats.timestamp,
      nulls: nulls.length ? inline(nulls) : undefined,
      columns: unlessEmpty(inputs),
    },
    recipe: emptied.length ? [{ mutate: new Map(emptied) }] : undefined,
    contract: {
      key: key && key.length > 1 ? inline(key) : key?.[0],
      allow_empty: rows ? undefined : true,
      columns: new Map(outputs),
    },
    quality: rule && [rule],
    outputs: [{ id: "release" }],
  });

  const annotate = (path: string[], name: string, text: string, format = comment): void => {
    const { items } = (path.length ? document.getIn(path) : document.contents) as YAMLMap;
    const node = items.map((pair) => pair.key).find((candidate) => isScalar(candidate) && candidate.value === name);
    if (isScalar(node)) node.commentBefore = [node.commentBefore ?? [], format(text)].flat().join("\n");
  };
  annotate([], "kind", "These settings and types fit every row. Review them: later deliveries must match them.");
  annotate(
    [],
    "recipe",
    "The input's nulls setting would also apply to text columns, so nulls are set here for each column.",
  );
  const dated = typeof place.file === "string" && withBusinessDate(place.file);
  if (dated)
    annotate(["source"], "file", `If each business date has a file of its own, write: ${JSON.stringify(dated)}`);
  annotate([], "quality", FOOTER_RULE_NOTE);
  annotate(
    [],
    "outputs",
    "A port without a target is the release itself. For a file, add target: { file: exports/name.csv }.",
  );
  for (const {
    columns: [first, ...rest],
    message,
  } of notes) {
    if (first === undefined) annotate([], "source", message);
    else annotate(["contract", "columns"], first, rest.length ? `${list([first, ...rest])}: ${message}` : message);
  }
  for (const one of suggestions) annotate(["contract", "columns"], one.column, suggestionText(one), (text) => text);
  return document.toString({ lineWidth: 0 });
}
