import { expect, test } from "vitest";
import { PAYLOADS } from "../../src/pipeline/notify/alerts/payloads.js";
import { configured, serve, storedText } from "../catalogs/support.js";
import { atEveryStep, COLUMNS } from "../support/publishing.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { BAD, GOOD, withWebhook } from "./support.js";

const PUBLISH = ["publish", "t", "--business-date", DAY];

test("names stay text in Slack and Teams, and no value is sent", async () => {
  const name = "<!channel> & [x](http://a.test) {{DATE(1)}}";
  const [slack, teams] = [await serve(), await serve(() => [202])];
  const project = new Sandbox().product(`${name}\nsecret-cell\n`, { [name]: "integer" });
  await configured({ alerts: [{ slack: slack.url }, { teams: teams.url }] }, project).publish();
  const [{ text, mrkdwn, blocks }] = slack.taken;
  expect(text).toContain("type:&lt;!channel&gt; &amp; [x]");
  expect([mrkdwn, blocks]).toEqual([false, [{ type: "section", text: { type: "plain_text", text, emoji: false } }]]);
  const [{ type, attachments }] = teams.taken;
  expect([type, attachments[0].contentType]).toEqual(["message", "application/vnd.microsoft.card.adaptive"]);
  const { body } = attachments[0].content;
  expect(new Set(body.flatMap((block) => [block.type, block.inlines[0].type]))).toEqual(
    new Set(["RichTextBlock", "TextRun"]),
  );
  expect(body[1].inlines[0].text).toContain("<!channel> & [x](http://a.test) { {DATE");
  expect(JSON.stringify([slack.taken, teams.taken])).not.toContain("secret-cell");
});

test.each(["&", "語", "{", "a"])("a very large message of %s fits each service's limits", (character) => {
  for (const length of [1, 60, 5000]) {
    const long = character.repeat(length);
    const checks = Array(50).fill({ name: long, failed: 1, total: 2 });
    const trouble = { kind: "blocked", status: "blocked", checks, skipped: [long], commands: [long, long] };
    const changes = Array(500).fill({ state: "began", incident: {}, finding: { product: "t", date: DAY, trouble } });
    const message = { id: "1", project: long, changes };
    const { blocks } = PAYLOADS.slack(message);
    expect(blocks.length).toBeLessThanOrEqual(50);
    expect(Math.max(...blocks.map(({ text }) => text.text.length))).toBeLessThanOrEqual(3000);
    expect(blocks.at(-1).text.text).toMatch(/^And \d+ more/);
    expect(Buffer.byteLength(JSON.stringify(PAYLOADS.teams(message)))).toBeLessThan(28_000);
  }
});

test("messages wait in order while the service is down, and its URL is never shown or stored", async () => {
  const { project, server, heard } = await withWebhook(undefined, { timeout: 0.2 });
  const said = [];
  const answers = [
    [500],
    [404, "Cannot POST /hook/T0KEN"],
    [302],
    [200, "Microsoft Teams endpoint returned HTTP error 429"],
    [],
  ];
  for (const answer of answers) {
    server.answer = () => answer;
    const { status, warnings } = await project.call("publish", { select: ["t"], businessDate: DAY });
    expect([status, warnings]).toEqual([
      "blocked",
      [expect.stringContaining("Alert 1 (webhook) has 1 message waiting")],
    ]);
    said.push(warnings);
  }
  await project.write("t.csv", GOOD).publish();
  expect(said + storedText(project)).not.toContain("T0KEN");
  heard();
  server.answer = () => [200];
  project.edit("dataraft.yaml", '"timeout": 0.2', '"timeout": 30');
  expect((await project.cli("retry")).stdout).toContain("2 messages sent, 0 left");
  expect(heard()).toEqual(["began blocked t 02", "ended blocked t 02"]);
});

test("a corrected URL gets the waiting messages and keeps the incidents, beside a catalog", async () => {
  const server = await serve(({ path }) => [path === "/right" ? 200 : 404]);
  const settings = { alerts: [{ slack: `${server.url}/wrong` }], catalogs: [{ openlineage: "events.jsonl" }] };
  const project = configured(settings, new Sandbox().product(BAD, COLUMNS));
  await project.publish();
  project.edit("dataraft.yaml", "/wrong", "/right");
  const { warnings } = await project.call("publish", { select: ["t"], businessDate: DAY });
  expect([warnings, server.taken.length]).toEqual([[], 1]);
});

test("an unset variable is reported before there is an incident", async () => {
  const server = await serve();
  const project = configured({ alerts: [{ slack: "${CHAT_URL}" }] }, new Sandbox().product(GOOD, COLUMNS));
  expect((await project.cli(PUBLISH)).stderr).toContain("CHAT_URL is not set");
  await project.write("t.csv", BAD).cli(PUBLISH, { code: 1, env: { CHAT_URL: `${server.url}/a?sig=b` } });
  expect(server.requests.map(({ path }) => path)).toEqual(["/a?sig=b"]);
});

test.each([
  ["{slak: https://chat.test/services/T0KEN}", "unknown-key"],
  ["{slack: chat.test/services/T0KEN}", "invalid-value"],
  ["{slack: https://chat.test/T0KEN, on: [blokced]}", "invalid-value"],
  ["{slack: https://chat.test/T0KEN, teams: https://chat.test/T0KEN}", "unknown-key"],
  ["{slack: https://chat.test/T0KEN}, {slack: https://chat.test/T0KEN}", "duplicate-name"],
  ["https://chat.test/T0KEN", "invalid-value"],
])("the mistake in %s is reported without the URL", async (entry, code) => {
  const found = await new Sandbox().write("dataraft.yaml", `alerts: [${entry}]\n`).diagnostics();
  expect(found.map((diagnostic) => diagnostic.code)).toEqual([code]);
  expect(JSON.stringify(found)).not.toContain("T0KEN");
});

test("concurrent commands send one message for the product that they all read", async () => {
  const { project, heard } = await withWebhook();
  const ids = ["a", "b", "c", "d"];
  for (const id of ids) project.spec("Product", id, { source: { product: "t" }, contract: { columns: COLUMNS } });
  await Promise.all(ids.map((id) => project.cli(["publish", id, "--business-date", DAY], { code: 1 })));
  await project.call("retry");
  expect(heard()).toEqual(["began blocked t 02"]);
});

test("a damaged record of incidents does not stop alerts", async () => {
  const { project, heard } = await withWebhook();
  await project.publish();
  const folder = project.list("releases/_outbox").find((name) => name.includes("webhook"));
  project.write(`releases/_outbox/${folder}/incidents.json`, "{");
  for (const _ of [1, 2]) await project.publish();
  expect(heard()).toEqual(["began blocked t 02", "began blocked t 02"]);
});

test("wherever the run that ends an incident is killed, the end is sent under one id", async () => {
  const { project: start, server } = await withWebhook();
  await start.publish();
  start.write("t.csv", GOOD);
  await atEveryStep(start, PUBLISH, "^store.(put|delete) .*/(_outbox|_open)/", async (project, fault, step) => {
    project.edit("dataraft.yaml", '"shop"', `"step ${step}"`);
    expect((await project.start(PUBLISH, fault("SIGKILL")).ended).signal).toBe("SIGKILL");
    await project.publish();
    await project.publish();
    const messages = new Map(
      server.taken.flatMap((body) => (body.project === `step ${step}` ? [[body.id, body]] : [])),
    );
    const changes = [...messages.values()].flatMap(({ incidents }) => incidents);
    const states = (kind) => changes.flatMap((change) => (change.kind === kind ? change.state : []));
    expect(states("blocked")).toEqual(["ended"]);
    // A run that was killed after its commit is reported as partial.
    expect([[], ["began", "ended"]]).toContainEqual(states("partial"));
  });
}, 180_000);
