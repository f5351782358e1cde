import { DataRaftError } from "../base/errors.js";
import { withoutSecrets } from "../base/secrets.js";

interface Fields {
  exception_type?: string;
  exception_message?: string;
  error_subtype?: string;
  name?: string;
  location?: string;
  position?: string;
}

/** Explanations of errors that data causes. The engine's own message quotes values, so it is never shown. */
const CAUSES: [test: RegExp, cause: string, remedy: string][] = [
  [
    /^Conversion/,
    "a value could not be cast",
    "Use try_cast, or give the column a type so that the failing rows are reported.",
  ],
  [/division by zero/i, "a value is divided by zero", "Divide by nullif(x, 0)."],
  [
    /^Out of Range/,
    "a result is too large for its type, or outside its function's range",
    "Cast to a wider type, or guard the value with case.",
  ],
  [/not finite/, "a number is infinite or NaN", "Leave such values out, or cast them to text."],
  [/More than one row returned/, "a subquery returned more than one row", "Aggregate it, or narrow its condition."],
  [
    /Could not parse string/,
    "a value does not fit its date format",
    "Use try_strptime, or set date_format on the input.",
  ],
];

/** An error from DuckDB, with a message that is safe to show and to store. */
export class EngineError extends DataRaftError {
  /** The engine's own message. It may quote rows, so show it only if no row was read. */
  readonly raw: string;
  readonly type: string;
  readonly subtype?: string;
  /** The column or function that it is about. */
  readonly subject?: string;
  /** The position in the statement, in bytes. */
  readonly location?: [offset: number, length: number];

  constructor(error: Error) {
    const start = error.message.indexOf('{"exception_type"');
    const fields: Fields = start === -1 ? {} : JSON.parse(error.message.slice(start));
    const type = fields.exception_type ?? /^(.+?) Error: /.exec(error.message)?.[1] ?? "unknown";
    const raw = fields.exception_message ?? error.message;
    super(...explain(type, raw));
    this.raw = raw;
    this.type = type;
    this.subtype = fields.error_subtype;
    this.subject = fields.name;
    this.location = fields.location
      ? JSON.parse(fields.location)
      : fields.position
        ? [Number(fields.position), 1]
        : undefined;
  }

  /** Another engine's error, under DuckDB's name for its kind. */
  static of(type: string, raw: string): EngineError {
    return new EngineError(new Error(JSON.stringify({ exception_type: type, exception_message: raw })));
  }

  /** Whether the data or the SQL caused the error, and not the machine. */
  get isDataError(): boolean {
    return this.kind === "refused";
  }
}

function explain(type: string, raw: string): ConstructorParameters<typeof DataRaftError> {
  if (type === "Out of Memory") {
    const remedy = "Raise --memory-limit, and check that the scratch folder's disk has free space.";
    return ["unavailable", "The engine ran out of memory or of scratch space.", remedy];
  }
  if (type === "IO" || type === "Permission") {
    // The first line of these names a file and the system's reason.
    const remedy = /No space|quota/i.test(raw) ? "Free some space and try again." : "Check the file and its disk.";
    return ["unavailable", withoutSecrets(`${raw.split("\n")[0]?.replace(/\.?$/, ".")}`), remedy];
  }
  if (["INTERNAL", "FATAL", "INTERRUPT", "TransactionContext", "Connection"].includes(type)) {
    return [
      "unavailable",
      `The engine stopped (${type.toLowerCase()} error).`,
      "Try again; report it if it happens again.",
    ];
  }
  if (type === "Unsupported")
    return ["refused", `Trino cannot run it (${raw})`, "Write it in SQL that both engines have."];
  const [, cause, remedy] = CAUSES.find(([test]) => test.test(`${type}: ${raw}`)) ?? [];
  const general = "Wrap the expression in try(...) to turn the values that fail into nulls.";
  return ["refused", cause ?? `the engine refused a value (${type.toLowerCase()} error)`, remedy ?? general];
}
