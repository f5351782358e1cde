// The request body for each service. Text goes only into elements that have no markup.
import type { AlertDestination } from "../../../spec/project-settings.js";
import type { AlertMessage, Change } from "../../../store/alert-outbox.js";
import { paragraphsOf, textOf } from "./text.js";

const SLACK_SECTION_LENGTH = 3000;

/** Slack reads mentions and links between < and >, even where formatting is off. */
function escapeForSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function slack(message: AlertMessage): object {
  const texts = paragraphsOf(message).map((paragraph) =>
    escapeForSlack(textOf(paragraph)).slice(0, SLACK_SECTION_LENGTH).replace(/&\w*$/, "").toWellFormed(),
  );
  return {
    // Notifications show this text, and the channel shows the blocks.
    text: texts.join("\n\n"),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: texts.map((text) => ({ type: "section", text: { type: "plain_text", text, emoji: false } })),
  };
}

/** A TextRun has no Markdown, but it does evaluate {{DATE(...)}}. A space prevents that. */
function teamsLine(text: string, isTitle: boolean): object {
  const run = { type: "TextRun", text: text.replace(/\{(?=\{)/g, "{ "), weight: isTitle ? "Bolder" : undefined };
  return { type: "RichTextBlock", spacing: isTitle ? "Medium" : "None", inlines: [run] };
}

function teams(message: AlertMessage): object {
  const content = {
    $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
    type: "AdaptiveCard",
    version: "1.2",
    body: paragraphsOf(message).flatMap(({ title, lines }) => [
      teamsLine(title, true),
      ...lines.map((line) => teamsLine(line, false)),
    ]),
  };
  return {
    type: "message",
    attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content }],
  };
}

function webhookIncident({ state, incident, finding }: Change): object {
  const { product = null, port = null, date = null, runId = null, release = null, trouble } = finding;
  const { status = null, checks = [], reasons = [], skipped = [], commands = [] } = trouble ?? {};
  const subject = { product, port, business_date: date, run_id: runId, release };
  return { id: incident.id, state, kind: incident.kind, status, ...subject, checks, reasons, skipped, commands };
}

function webhook(message: AlertMessage): object {
  const { id, project, changes } = message;
  return { id, project, text: paragraphsOf(message).map(textOf).join("\n\n"), incidents: changes.map(webhookIncident) };
}

export const PAYLOADS: Record<AlertDestination["service"], (message: AlertMessage) => object> = {
  slack,
  teams,
  webhook,
};
