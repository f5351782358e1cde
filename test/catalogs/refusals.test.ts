import { expect, test } from "vitest";
import { configured, serve } from "./support.js";

async function warningFor(answer, settings = (url) => ({ openlineage: url, token: "canary-token" })) {
  const server = await serve(answer);
  const { warnings } = await configured({ catalogs: [settings(server.url)] }).call("publish");
  return warnings.join("\n");
}

test.each([
  [400, { code: 400, message: "name must match" }, 'Its reason: "name must match".'],
  [422, { errors: ["job is null", "run is null"] }, 'Its reason: "job is null; run is null".'],
  [403, { message: "not\nallowed\u001b[2J" }, 'Its reason: "not allowed [2J". Check its token.'],
  [400, { message: "x".repeat(5000) }, `"${"x".repeat(300)}...".`],
])("the reason for a %i is shown, as one short line", async (status, body, expected) => {
  expect(await warningFor(() => [status, body])).toContain(expected);
});

test.each([
  [401, { message: "canary" }],
  [500, { message: "canary" }],
  [400, { request: "canary" }],
  [400, null],
  [400, { message: "canary".repeat(20_000) }],
])("a %i without a reason that is safe to show has only its status", async (status, body) => {
  const warning = await warningFor(() => [status, body]);
  expect(warning).toContain(`It answered ${status}`);
  expect(warning).not.toMatch(/canary|Its reason/);
});

test("a reason that quotes the credentials is shown without them", async () => {
  const echo = ({ headers }) => [400, { message: `${"x".repeat(285)} ${headers.authorization}` }];
  expect(await warningFor(echo)).toContain('Bearer ***"');
  expect(await warningFor(echo, (url) => ({ openlineage: url.replace("//", "//me:canary@") }))).toContain('Basic ***"');
});
