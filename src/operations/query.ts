export { type QueryOptions, type QueryResult, query } from "../queries/query.js";
