export { type History, history } from "../queries/history.js";
