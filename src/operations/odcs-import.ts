export { type OdcsImport, odcsImport } from "../features/odcs/import.js";
