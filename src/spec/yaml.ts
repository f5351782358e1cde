import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  Parser,
  type YAMLError,
} from "yaml";
import { LIMITS } from "../base/limits.js";
import { number } from "../base/words.js";
import type { Diagnostics, SourceFile, Span } from "./diagnostic.js";
import type { DiagnosticCode } from "./diagnostic-codes.js";
import { Place, type Scalar } from "./place.js";

const REMEDIES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_INDENT: "Line this up with the entries beside it.",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation. A value that holds ": " needs quotes.',
  MULTILINE_IMPLICIT_KEY: "Check the indentation, and that each key ends with a colon and a space.",
  BAD_DQ_ESCAPE: "Use 'single quotes', in which a backslash is an ordinary character.",
};

class YamlProblem {
  constructor(
    readonly code: DiagnosticCode,
    readonly at: Span,
    readonly message: string,
    readonly remedy: string,
  ) {}
}

function tooDeep(at: Span): YamlProblem {
  return new YamlProblem(
    "limit-exceeded",
    at,
    `This is nested more than ${LIMITS.specDepth} levels deep.`,
    "Flatten it.",
  );
}

/** Refuses deep nesting as it is read, before it fills the memory or the stack. */
function* tokensOf(file: SourceFile): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(file.text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document, and the value being read.
    if (parser.stack.length > LIMITS.specDepth + 2)
      throw tooDeep({ file, start: parser.offset - 1, end: parser.offset });
  }
  yield* parser.end();
}

function placesOf(file: SourceFile, document: Document, diagnostics: Diagnostics): Place {
  const anchors = new Map<string, Node>();
  let budget: number = LIMITS.specValues;
  const targets = new Map<Node, Node | undefined>();

  function convert(node: Node | null, near: Span, depth: number, first: boolean): Place {
    const place = new Place(file, node?.range?.[0] ?? near.start, node?.range?.[1] ?? near.end);
    if (depth > LIMITS.specDepth) throw tooDeep(place);
    if (--budget < 0) {
      const message = `With its aliases expanded, this document has more than ${number(LIMITS.specValues)} values.`;
      throw new YamlProblem(
        "limit-exceeded",
        place,
        message,
        "Use fewer aliases within aliases, or split the document.",
      );
    }
    if (first && node?.anchor) anchors.set(node.anchor, node);
    if (isAlias(node)) {
      if (first) targets.set(node, anchors.get(node.source));
      const target = targets.get(node);
      if (target) return convert(target, place, depth, false);
      throw new YamlProblem(
        "invalid-yaml",
        place,
        `No anchor is called ${node.source}.`,
        "A value that starts with * needs quotes.",
      );
    }
    if (isScalar(node)) {
      place.typed = node.source ?? "";
      place.scalar = typeof node.value === "object" && node.value ? place.typed : (node.value as Scalar);
    } else if (isSeq(node)) {
      place.flow = Boolean(node.flow);
      place.items = node.items.map((item) => convert(item as Node, place, depth + 1, first));
    } else if (isMap(node)) {
      place.flow = Boolean(node.flow);
      const entries = new Map<string, Place>();
      const written = new Set<string>();
      for (const pair of node.items) {
        const key = convert(pair.key as Node, place, depth + 1, first);
        const value = convert(pair.value as Node | null, key, depth + 1, first);
        if (key.entries || key.items)
          throw new YamlProblem("invalid-yaml", key, "A key must be plain text.", "Put it in quotes.");
        if (key.typed === "<<") {
          const merged = (value.items ?? [value]).flatMap((source) => [...(source.entries ?? [])]);
          for (const [name, entry] of merged) if (!entries.has(name)) entries.set(name, entry);
          continue;
        }
        if (written.has(key.typed))
          diagnostics.report("duplicate-name", key, `The key ${key.typed} is repeated.`, "Keep one of them.");
        written.add(key.typed);
        value.key = key;
        entries.set(key.typed, value);
      }
      place.entries = entries;
    }
    return place;
  }

  return convert(document.contents, { file, start: 0, end: 0 }, 0, true);
}

/** Parses a file's documents. `whole` is false if any of them could not be parsed. */
export function parseDocuments(file: SourceFile, diagnostics: Diagnostics): { documents: Place[]; whole: boolean } {
  const documents: Place[] = [];
  let whole = true;
  try {
    // The library's own search for repeated keys takes quadratic time.
    for (const document of new Composer({ uniqueKeys: false }).compose(tokensOf(file))) {
      // Later errors mostly follow from the first. An unknown tag is an error too, because `!x` would silently lose its text.
      const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
      if (error) {
        const remedy = REMEDIES[error.code] ?? "Check the brackets and the indentation, or put the value in quotes.";
        const message = `This is not valid YAML: ${error.message}.`;
        diagnostics.report("invalid-yaml", { file, start: error.pos[0], end: error.pos[1] }, message, remedy);
        whole = false;
        continue;
      }
      const place = placesOf(file, document, diagnostics);
      if (place.entries || place.items || place.scalar !== null) documents.push(place);
    }
  } catch (error) {
    if (!(error instanceof YamlProblem)) throw error;
    diagnostics.report(error.code, error.at, error.message, error.remedy);
    whole = false;
  }
  return { documents, whole };
}
