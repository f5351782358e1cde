// Writes an inference as a product spec. The YAML library escapes headers and paths.
import { Document, isScalar, type Node, type YAMLMap } from "yaml";
import { identifier, literal } from "../../../base/quote.js";
import { list } from "../../../base/words.js";
import { typeName } from "../../../types/column-type.js";
import type { Inference, InferredColumn } from "../infer.js";
import type { Note } from "../notes.js";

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

export function specText(id: string, file: string, inference: Inference, notes: readonly Note[]): string {
  const { settings, columns, sharedMarkers, key, rows } = inference;
  const document = new Document();
  const inline = (value: object): Node => document.createNode(value, { flow: true });
  const sharedIn = ({ nulls }: InferredColumn): string[] => nulls.filter((mark) => sharedMarkers.includes(mark));
  const nulls = [...new Set(columns.flatMap((column) => column.nulls))].filter((mark) => !sharedMarkers.includes(mark));
  const formats: Record<string, string | undefined> = {
    date: commonFormat(columns, "date"),
    timestamp: commonFormat(columns, "timestamp"),
  };
  const inputs = columns.flatMap((column): [string, string | Node][] => {
    const { name, header } = column;
    const format = formats[column.type.kind] ? undefined : column.style?.format;
    const isEmptied = sharedIn(column).length > 0;
    const type = isEmptied ? "string" : typeName(column.type);
    if (header !== undefined || format) return [[name, inline({ type, header, format })]];
    return isEmptied || settings.header === false ? [[name, type]] : [];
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
      ...settings,
      file,
      decimal: columns.find(({ style }) => style?.decimal)?.style?.decimal,
      thousands: columns.find(({ style }) => style?.thousands)?.style?.thousands,
      date_format: formats.date,
      timestamp_format: formats.timestamp,
      nulls: nulls.length ? inline(nulls) : undefined,
      columns: unlessEmpty(inputs),
    },
    recipe: emptied.length ? [{ mutate: new Map(emptied) }] : undefined,
    contract: { key, allow_empty: rows ? undefined : true, columns: new Map(outputs) },
    outputs: [{ id: "release" }],
  });

  const annotate = (path: string[], name: string, text: string): void => {
    const { items } = (path.length ? document.getIn(path) : document.contents) as YAMLMap;
    const node = items.map((pair) => pair.key).find((candidate) => isScalar(candidate) && candidate.value === name);
    if (isScalar(node)) node.commentBefore = [node.commentBefore ?? [], comment(text)].flat().join("\n");
  };
  annotate([], "kind", "These settings and types fit every row of the file. Review them: later files must match them.");
  annotate(
    [],
    "recipe",
    "The input's nulls setting would also apply to text columns, so nulls are set here for each column.",
  );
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
  return document.toString({ lineWidth: 0 });
}
