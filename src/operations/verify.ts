export { type Verification, verify } from "../queries/verify.js";
