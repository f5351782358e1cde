export { type Inspection, inspect, inspectRun } from "../queries/inspect.js";
