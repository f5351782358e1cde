import type { ErrorObject } from "ajv";
import { list } from "../base/words.js";
import type { Span } from "./diagnostic.js";
import type { Place } from "./place.js";

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  object: "a mapping of keys to values",
  array: "a list",
  boolean: "true or false",
  integer: "a whole number",
  number: "a number",
};

/** Turns a JSON Schema error into a readable message. */
export function describeError(error: ErrorObject, place: Place): [at: Span, message: string, remedy: string] {
  const schema = error.parentSchema ?? {};
  const subject = (place.key as Place | undefined)?.typed ?? "This";
  const at = place.entries || place.items || !place.typed ? place.label : place;
  const meaning: string = schema.description ?? "Correct the value.";
  switch (error.keyword) {
    case "required": {
      const name: string = error.params.missingProperty;
      return [at, `The key ${name} is missing.`, `Add ${name}. ${schema.properties?.[name]?.description ?? ""}`.trim()];
    }
    case "type": {
      const kinds = [error.params.type].flat().map((type: string) => TYPE_WORDS[type] ?? type);
      const wanted = kinds.length > 1 ? list(kinds, "or") : (schema.expected ?? kinds[0]);
      const looksLikeMapping = place.entries && kinds.includes("text");
      const remedy = looksLikeMapping ? 'Text that holds ": " or starts with { needs quotes.' : meaning;
      return [at, `${subject} must be ${wanted}.`, remedy];
    }
    case "not":
      return [at, `${subject} must be ${schema.expected}.`, `Give it one of the keys ${list(schema.oneKeyOf, "or")}.`];
    case "maxProperties":
      return [at, `${subject} must be ${schema.expected}.`, "Start each step with a dash of its own."];
    case "minItems":
    case "minLength":
    case "minProperties":
      return [at, `${subject} is empty.`, `Fill it in, or remove it. ${schema.description ?? ""}`.trim()];
    default:
      return [at, schema.expected ? `${subject} must be ${schema.expected}.` : `${subject} ${error.message}.`, meaning];
  }
}
