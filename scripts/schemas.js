// Writes schemas/, and the precompiled validators in .build/.
import { mkdirSync, writeFileSync } from "node:fs";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { common } from "./bundle.js";

const parts = new Map();

/** Compiles a part that several schemas share, such as a contract, only once. Smaller validators load faster. */
function withSharedParts(ajv, schema) {
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (!key || key === "properties" || value?.additionalProperties !== false) return value;
    const text = JSON.stringify(value);
    if (!parts.has(text)) {
      parts.set(text, `part${parts.size}`);
      ajv.addSchema(value, parts.get(text));
    }
    return { $ref: parts.get(text), description: value.description };
  });
}

/** Editors accept `version: 1.10`. The validators report a type error, so that the loader keeps the text as written. */
function withStrictText(key, value) {
  const isText = key === "type" && Array.isArray(value) && value.includes("string") && value.includes("number");
  return isText ? value.filter((type) => type !== "number" && type !== "boolean") : value;
}

/** Editors see an id before its variables are filled in. */
function withVariablesInIds(key, value) {
  return key === "pattern" && value === "^[A-Za-z][A-Za-z0-9_]{0,99}$" ? `${value}|\\{\\w+\\}` : value;
}

function writeModule(name, values) {
  const lines = Object.entries(values).map(
    ([key, value]) => `export const ${key} = ${JSON.stringify(value, withStrictText)};`,
  );
  writeFileSync(`.build/${name}.js`, lines.join("\n"));
}

export async function writeSchemas() {
  await build({
    ...common,
    entryPoints: ["src/spec/schema/index.ts"],
    outfile: ".build/schemas.js",
    packages: "external",
  });
  const { schemas, settings, reading } = await import("../.build/schemas.js");
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    strict: false,
    inlineRefs: false,
    code: { source: true, esm: true },
  });
  mkdirSync("schemas", { recursive: true });
  for (const [name, schema] of Object.entries(schemas)) {
    const document = { $schema: "http://json-schema.org/draft-07/schema#", ...schema };
    writeFileSync(`schemas/${name}.json`, `${JSON.stringify(document, withVariablesInIds, 2)}\n`);
    ajv.addSchema(withSharedParts(ajv, JSON.parse(JSON.stringify(schema, withStrictText))), name);
  }
  writeModule("settings", settings);
  writeModule("reading", { reading });
  const names = Object.keys(schemas).filter((name) => name !== "spec");
  const contents = standalone(ajv, Object.fromEntries(names.map((name) => [name, name])));
  await build({ ...common, stdin: { contents, resolveDir: "." }, outfile: ".build/validators.js", minify: true });
}
