export { type Impact, impact } from "../queries/impact.js";
