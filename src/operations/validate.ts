export { type Validation, validate } from "../queries/validate.js";
