export { type Lineage, type LineageNode, lineage } from "../queries/lineage.js";
