import type { AdapterReport } from "../features/conformance/suite.js";
import { bold, dim, statusText } from "./style.js";
import { aligned, indented } from "./table.js";

export function conformanceView({ adapter, status, checks }: AdapterReport, quiet: boolean): string[] {
  const shown = checks.filter((check) => !quiet || check.status === "failed");
  const rows = shown.map(({ name, status: own, message }) => [
    name,
    statusText(own),
    own === "failed" ? message : dim(message),
  ]);
  return rows.length ? [`${bold(adapter)} ${statusText(status)}`, ...indented(aligned(rows), 2)] : [];
}
