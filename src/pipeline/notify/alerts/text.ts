// An alert as plain text, the same for every service.
import { count, list, number } from "../../../base/words.js";
import type { AlertMessage, Change, Finding, Trouble } from "../../../store/alert-outbox.js";

export interface Paragraph {
  title: string;
  lines: string[];
}

// These keep a message within Slack's 50 blocks and Teams' 28 KB.
const MAX_PARAGRAPHS = 10;
const MAX_BYTES = 8000;
const MAX_DETAILS = 5;
const MAX_LINE_LENGTH = 400;

function troubleTitle({ product, port, date, release }: Finding, { kind, status }: Trouble): string {
  if (kind === "sla") return `${product}.${port} is ${status === "missing" ? "overdue" : status} for ${date}`;
  const titles: Record<string, string> = {
    invalid: "nothing can be published, because the specs are invalid",
    blocked: `${product} is blocked for ${date}`,
    missing: `a source of ${product} is missing for ${date}`,
    partial: `${product}@${release}, for ${date}, was not delivered to every port`,
    warning: `${product} has warnings for ${date}`,
  };
  return titles[status] ?? `${product} could not be published for ${date}`;
}

function troubleLines({ checks = [], reasons = [], skipped = [], commands }: Trouble): string[] {
  const details = [
    ...checks.map(({ name, failed, total }) => {
      if (!failed) return `Check ${name} could not be evaluated.`;
      return `Check ${name} failed${total > 1 || failed > 1 ? ` for ${number(failed)} of ${count(total, "row")}` : " once"}.`;
    }),
    ...reasons,
  ];
  return [
    ...details.slice(0, MAX_DETAILS),
    ...(details.length > MAX_DETAILS ? [`And ${number(details.length - MAX_DETAILS)} more.`] : []),
    ...(skipped.length ? [`Skipped because of it: ${list(skipped)}.`] : []),
    ...commands.map((command, index) => `${index ? "After the fix" : "To see why"}: ${command}`),
  ];
}

function endOf({ incident, finding }: Change): Paragraph {
  const { topic, product, port, date, release } = finding;
  const titles: Record<Finding["topic"], string> = {
    specs: "the specs are valid again",
    publication: release ? `${product}@${release} is released for ${date}` : `${product} passed its checks for ${date}`,
    delivery: `no delivery of ${product} is outstanding for ${list(incident.dates)}`,
    warnings: `${product} has no warnings for ${date}`,
    deadline: `${product}.${port} is delivered for ${date}`,
    freshness: `${product}.${port} is delivered for ${date}`,
  };
  const passedOver =
    topic === "publication" || topic === "deadline" ? incident.dates.filter((day) => day !== date) : [];
  const lines = passedOver.length ? [`The failure for ${list(passedOver)} was not corrected.`] : [];
  return { title: `resolved: ${titles[topic]}`, lines };
}

/** A name may have line breaks, with which it could pass for another line of the message. */
function oneLine(text: string): string {
  const line = text.replace(/[\s\p{C}]+/gu, " ");
  return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}...` : line;
}

function paragraphOf(project: string, change: Change): Paragraph {
  const { finding } = change;
  const { title, lines } = finding.trouble
    ? { title: troubleTitle(finding, finding.trouble), lines: troubleLines(finding.trouble) }
    : endOf(change);
  return { title: oneLine(`[${project}] ${title}`), lines: lines.map(oneLine) };
}

export function textOf({ title, lines }: Paragraph): string {
  return [title, ...lines].join("\n");
}

export function paragraphsOf({ project, changes }: AlertMessage): Paragraph[] {
  let bytes = 0;
  const shown = changes
    .slice(0, MAX_PARAGRAPHS)
    .map((change) => paragraphOf(project, change))
    .filter((paragraph, index) => {
      bytes += Buffer.byteLength(JSON.stringify(paragraph));
      return !index || bytes <= MAX_BYTES;
    });
  const rest = changes.slice(shown.length);
  if (!rest.length) return shown;
  const lines = (["began", "ended"] as const).flatMap((state) => {
    const products = rest.flatMap((change) => (change.state === state ? (change.finding.product ?? "the specs") : []));
    return products.length
      ? oneLine(`${count(products.length, "incident")} ${state}: ${list([...new Set(products)])}.`)
      : [];
  });
  return [...shown, { title: `And ${number(rest.length)} more`, lines: [...lines, "To see all: dataraft status"] }];
}
