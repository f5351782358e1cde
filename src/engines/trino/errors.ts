// Trino's error messages can quote values, so they are shown only if they are about names or syntax.
import type { QueryError } from "trino-client";
import { DataRaftError } from "../../base/errors.js";
import { withoutSecretNames } from "../../base/secrets.js";
import { EngineError } from "../engine-error.js";

/** The statement names a table, schema or catalog that the cluster does not have. */
export class NotFound extends DataRaftError {}

/** Errors that data can cause, mapped to DuckDB's error types so that both engines give the same message. */
const ABOUT_DATA: [name: RegExp, type: string, words?: string][] = [
  [/^INVALID_CAST_ARGUMENT/, "Conversion"],
  [/^DIVISION_BY_ZERO/, "Out of Range", "division by zero"],
  [/^NUMERIC_VALUE_OUT_OF_RANGE/, "Out of Range"],
  [/^SUBQUERY_MULTIPLE_ROWS/, "Invalid Input", "More than one row returned"],
];

export function queryFailure({ errorName, errorType, message = "" }: QueryError, id: string): DataRaftError {
  const text = withoutSecretNames(message.replace(/^line \d+:\d+: /, "").split("\n")[0] ?? "").slice(0, 300);
  const seeCluster = `Trino's web UI has details of the query ${id}.`;
  if (/^(TABLE|SCHEMA|CATALOG)_NOT_FOUND/.test(errorName))
    return new NotFound("unavailable", `Trino says: ${text}.`, "Check the name.");
  if (errorName === "PERMISSION_DENIED")
    return new DataRaftError("unavailable", `Trino says: ${text}.`, "Grant that to this user.");
  if (errorType !== "USER_ERROR" || /CANCELED|KILLED|REJECTED|ABANDONED|ALREADY_EXISTS/.test(errorName)) {
    const reason = errorName.toLowerCase().replaceAll("_", " ");
    return new DataRaftError("unavailable", `A query on Trino failed: ${reason}.`, `Try again. ${seeCluster}`);
  }
  const [, type, words] = ABOUT_DATA.find(([name]) => name.test(errorName)) ?? [];
  // Only the analysis of a statement, which has seen no row, names a line.
  const isOfStatement = !type && (/^line \d+:\d+: /.test(message) || errorName === "NOT_SUPPORTED");
  return EngineError.of(type ?? (isOfStatement ? "Unsupported" : "Invalid Input"), words ?? text);
}

export interface RequestError {
  code?: string;
  response?: { status: number; headers: Record<string, string> };
}

/** The connection broke before the whole answer had come. */
function isCutOff({ code = "", response }: RequestError): boolean {
  return response ? response.status === 200 : ["ECONNRESET", "EPIPE", "ERR_BAD_RESPONSE"].includes(code);
}

export function isTransient(error: RequestError): boolean {
  return isCutOff(error) || [429, 502, 503, 504].includes(error.response?.status ?? 0);
}

/** The library's own error holds the request, credentials and all, so nothing of it is kept. */
export function requestFailure(error: RequestError): DataRaftError {
  const { code = "no code", response } = error;
  const failure = (message: string, remedy: string): DataRaftError => new DataRaftError("unavailable", message, remedy);
  if (response?.status === 401 || response?.status === 403)
    return failure("Trino did not accept the credentials.", "Check the engine's user and its password or token.");
  if (isCutOff(error))
    return failure("The connection to Trino was cut off.", "Check the engine's URL and the network, and try again.");
  if (response) return failure(`Trino's URL answered with the status ${response.status}.`, "Check it, and try again.");
  if (/CERT|SIGNATURE|SSL|EPROTO/.test(code))
    return failure(
      `Trino has no trusted TLS connection (${code}).`,
      "For a private certificate authority, set ca on the engine.",
    );
  return failure(`Trino could not be reached (${code}).`, "Check the engine's URL, and that the cluster is up.");
}
