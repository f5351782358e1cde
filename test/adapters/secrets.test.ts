import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { withEnvironment } from "../../src/base/environment.js";
import { hidePasswords, registerSecret, withoutSecretNames, withoutSecretsOf } from "../../src/base/secrets.js";

test.each([
  ["postgres://me:p@ss/word@host/db", "postgres://me:***@host/db"],
  ["postgres://me@host:5432/db?password=x&sslmode=require", "postgres://me@host:5432/db?password=***&sslmode=require"],
  ["https://token@host/a", "https://***@host/a"],
  ["https://host/a?api_key=x&code=DE&page=1", "https://host/a?api_key=***&code=DE&page=1"],
  ["https://host/a?code=aaaaabbbbbcccccddddd", "https://host/a?code=***"],
  ["https://host:8080/a@b", "https://host:8080/a@b"],
  ["postgres://me:${PASSWORD}@host/db", "postgres://me:${PASSWORD}@host/db"],
  ["in/a&key=1.csv", "in/a&key=1.csv"],
])("%s is shown as %s", (written, shown) => {
  expect(hidePasswords(written)).toBe(shown);
});

test.each([
  ["postgres://me:${X}@host/db", "postgres://me:a%2Fb%40c%26@host/db"],
  ["https://host/?key=${X}", "https://host/?key=a%2Fb%40c%26"],
  ["https://host/${X}", "https://host/a/b@c&"],
  ["Bearer ${X}", "Bearer a/b@c&"],
])("%s is filled in as %s", (written, filled) => {
  vi.stubEnv("X", "a/b@c&");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(withEnvironment(written)).toBe(filled);
});

test("no part of a secret survives being folded, split and cut off", () => {
  const part = fc.stringMatching(/^[QXZqxz]{2,80}$/, { size: "max" });
  const property = fc.property(
    fc.array(part, { minLength: 1, maxLength: 3 }),
    fc.stringMatching(/^[a-d_]{0,62}$/, { size: "max" }),
    (parts, prefix) => {
      const secret = parts.join(".");
      registerSecret(secret, "${S}");
      for (const name of (prefix + secret).toLowerCase().split(".")) {
        const message = `column "${name.slice(0, 63)}" of ${name.slice(0, 63)} is absent`;
        expect(withoutSecretsOf(`select ${prefix}${secret}`, message)).toMatch(/^column [^qxz]+ is absent$/i);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("the words of a path or a URL stay in a message about a table", () => {
  registerSecret("/srv/orders", "${OUT}");
  registerSecret("Tenant.Ledger", "${TABLE}");
  expect(withoutSecretsOf("orders", "no table orders")).toBe("no table orders");
  expect(withoutSecretNames("no schema 'tenant' for orders")).toBe("no schema '${TABLE}' for orders");
});
