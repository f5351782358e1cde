// A property's allowed values. ODCS 3.2 has `enum` for them; datacontract-cli also uses the other places here.
import { Diagnostics } from "../../spec/diagnostic.js";
import type { Place } from "../../spec/place.js";
import { parseDocuments } from "../../spec/yaml.js";
import type { Element } from "./element.js";

/** A list, or one written as JSON text. That is parsed as YAML, which keeps each number's digits. */
function listIn(value: Place | undefined): Place[] | undefined {
  if (!value || value.items) return value?.items;
  const { documents, whole } = parseDocuments({ path: "", text: value.typed }, new Diagnostics());
  return whole ? documents[0]?.items : undefined;
}

function customList(property: Element, name: string): Place[] | undefined {
  const items = listIn(property.peekCustom(name));
  if (items) property.takeCustom(name);
  return items;
}

/** The first place that has values is used, as in datacontract-cli. Any other stays unread and gets a note. */
export function allowedValues(property: Element, options: Element): string[] | undefined {
  const items =
    property.items("enum") ??
    options.items("enum") ??
    customList(property, "enum") ??
    customList(property, "avroSymbols");
  return items?.flatMap((item, index) => {
    if (item.entries) return property.addChild(item, `${property.name}.enum[${index + 1}]`).text("value") ?? [];
    return item.scalar === null ? [] : item.typed;
  });
}
