// scripts/build.js compiles these from the schemas, so that no command has to load ajv.
import type { ValidateFunction } from "ajv";

export const product: ValidateFunction;
export const contract: ValidateFunction;
export const policy: ValidateFunction;
export const sla: ValidateFunction;
export const project: ValidateFunction;
export const metric: ValidateFunction;
export const group: ValidateFunction;
export const test: ValidateFunction;
export const macro: ValidateFunction;
export const rule: ValidateFunction;
