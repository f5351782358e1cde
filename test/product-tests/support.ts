import { Sandbox } from "../support/sandbox.js";

/** Writes the test `x`, whose fields are YAML so that values stay as they are typed. */
export function withTest(project, fields, product = "t") {
  return project.write("specs/test.yaml", `kind: Test\nid: x\nproduct: ${product}\n${fields}\n`);
}

export async function resultOf(project, fields, { product, ...options } = {}) {
  return (await withTest(project, fields, product).call("test", { select: ["x"], ...options })).tests[0];
}

/** The messages of what did not hold, or of what kept the test from running. */
export async function faultsOf(project, fields, options) {
  const { failures, error } = await resultOf(project, fields, options);
  return error ? [`error: ${error.message}`] : failures.map(({ message }) => message);
}

export function amounts(fields = {}) {
  return new Sandbox().product(
    "id,amount\n1,700.50\n2,20.00\n",
    { id: "integer", amount: "decimal(8,2)" },
    {
      key: "id",
      quality: [
        { name: "positive", check: "amount > 0" },
        { name: "small", check: "amount < 1000", action: "warn" },
      ],
      ...fields,
    },
  );
}
