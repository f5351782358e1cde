import type { Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const Url = S.Text({ pattern: "^(https?://\\S|\\$\\{)", expected: "an HTTP URL, or a variable such as ${ALERT_URL}" });
const Kind = S.Choice(["blocked", "missing", "partial", "sla", "warning"]);

const shared = {
  on: optional(S.List(Kind, { minItems: 1 }), "The kinds of incident to send. Default: all but warning."),
  timeout: optional(S.Seconds, "Seconds to wait for each message. Default: 10."),
};

export const Alert = S.ByKey(
  {
    slack: S.Fields({ slack: required(Url, "The URL of a Slack incoming webhook."), ...shared }),
    teams: S.Fields({ teams: required(Url, "The URL of a Microsoft Teams workflow's webhook."), ...shared }),
    webhook: S.Fields({ webhook: required(Url, "A URL that gets each alert as JSON."), ...shared }),
  },
  "an alert",
);

export type AlertKind = Static<typeof Kind>;
export type AlertSpec = Static<typeof Alert>;
