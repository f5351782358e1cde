export { type ProductAnswers, status } from "../queries/status.js";
