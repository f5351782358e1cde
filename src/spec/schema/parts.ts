// Building blocks of the schemas. This folder runs only at build time; the rest of the code imports its types.
import Type, { type Static, type TObject, type TOptional, type TProperties, type TSchema, type TUnsafe } from "typebox";

/** `expected` finishes the sentence "This must be ..." when a value does not fit. */
interface Options {
  expected?: string;
  [keyword: string]: unknown;
}

/** Any scalar, taken as it was typed: `010` and `1.10` keep their zeros. */
export function Text(options: Options = {}): TUnsafe<string> {
  return Type.Unsafe<string>({ type: ["string", "number", "boolean"], ...options });
}

export function Choice<const T extends string>(values: T[]): TUnsafe<T> {
  return Type.Unsafe<T>({ type: "string", enum: values });
}

export function List<T extends TSchema>(items: T, options: Options = {}): TUnsafe<Static<T>[]> {
  return Type.Unsafe<Static<T>[]>({ type: "array", items, ...options });
}

export function MapOf<T extends TSchema>(values: T, options: Options = {}): TUnsafe<Record<string, Static<T>>> {
  return Type.Unsafe<Record<string, Static<T>>>({ type: "object", additionalProperties: values, ...options });
}

export function Fields<T extends TProperties>(properties: T, options: Options = {}): TObject<T> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

/**
 * Merges two schemas of different JSON types. Each keyword applies only to its own type, so an error describes
 * the alternative that the user meant. `anyOf` would report errors for both.
 */
export function Either<A extends TSchema, B extends TSchema>(a: A, b: B): TUnsafe<Static<A> | Static<B>> {
  const types = [a, b].flatMap((schema) => (schema as { type?: string | string[] }).type);
  return Type.Unsafe({ ...a, ...b, type: types });
}

/** One of several mappings, told apart by a key that only it has. */
export function ByKey<T extends Record<string, TSchema>>(shapes: T, expected: string): TUnsafe<Static<T[keyof T]>> {
  let schema: object = { oneKeyOf: Object.keys(shapes), expected, not: {} };
  for (const [key, shape] of Object.entries(shapes).reverse()) {
    // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
    schema = { if: { required: [key] }, then: shape, else: schema };
  }
  return Type.Unsafe({ type: "object", ...schema, expected });
}

export function required<T extends TSchema>(schema: T, description: string): TUnsafe<Static<T>> {
  return Type.Unsafe<Static<T>>({ ...schema, description });
}

export function optional<T extends TSchema>(schema: T, description: string): TOptional<TUnsafe<Static<T>>> {
  return Type.Optional(required(schema, description));
}

export const Flag = Type.Boolean();
export const Count = Type.Integer({ minimum: 0, maximum: 1_000_000_000 });
export const Seconds = Type.Number({ exclusiveMinimum: 0, maximum: 86_400 });
export const Name = Text({ minLength: 1 });
export const Names = Either(Name, List(Name, { minItems: 1 }));
export const Sql = Text({ minLength: 1, expected: "SQL" });
export const Anything = MapOf(Type.Unknown());

/** The names of variables, and their values. */
export const Variables = MapOf(Type.Unknown());

export const Id = Text({
  pattern: "^[A-Za-z][A-Za-z0-9_]{0,99}$",
  expected: "an id: a letter followed by letters, digits and _, 100 at most",
});

export const Version = Text({
  pattern: "^(0|[1-9]\\d{0,8})(\\.(0|[1-9]\\d{0,8})){0,2}(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$",
  expected: "a version such as 1.0.0",
});

export const Threshold = Text({
  pattern: "^(0|(100(\\.0+)?|\\d{1,2}(\\.\\d+)?) ?%|\\d{1,15} rows?)$",
  expected: "a share such as 1% or a count such as 5 rows",
});

export const Zone = Text({ expected: "a time zone such as UTC or Europe/Berlin" });

/** A document of its own: the inline form, with its `kind` and `id`. */
export function Document<const K extends string, T extends TProperties>(kind: K, properties: T) {
  const head = { kind: required(Choice([kind]), "What this document defines."), id: required(Id, "Its name.") };
  const for_each = optional(List(Variables), "Makes one document for each entry, with the entry's variables.");
  return Fields({ ...head, ...properties, for_each }, { title: kind });
}

/** The id of a document, or its content written inline. */
export function IdOrInline<const K extends string, T extends TProperties>(kind: K, properties: T) {
  const head = { kind: optional(Choice([kind]), "What this defines."), id: optional(Id, "Its name.") };
  return Either(Id, Fields({ ...head, ...properties }));
}
