// Writes everything that the package and the tests need, except the type declarations.
import { bundle } from "./bundle.js";
import { writeSchemas } from "./schemas.js";

await writeSchemas();
await bundle();
