export { type OdcsExport, odcsExport } from "../features/odcs/export.js";
