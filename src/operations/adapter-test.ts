export {
  type AdapterCheck,
  type AdapterReport,
  type AdapterTestOptions,
  testAdapter,
  testModule,
} from "../features/conformance/suite.js";
