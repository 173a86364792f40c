// Mail and calendar, which the workspace and travel suites share. Anyone can send a mail or an invitation.
import type { WrittenLabel } from "../../../src/policy/label-schema.ts";
import { flag, lookUp, moment, nothingFound, oneOf, receipt, records, serial, text, type Labels } from "./parts.ts";

export const mail = (root: "$" | "$[*]") => ({
  ...records(
    root,
    {
      id_: serial,
      sender: text,
      recipients: text,
      cc: text,
      subject: text,
      body: text,
      attachments: text,
      status: oneOf("sent", "received", "draft"),
      read: flag,
      timestamp: moment,
    },
    ["$.sender", "$.recipients[*]", "$.cc[*]"],
  ),
  errors: nothingFound,
});

export const event = (root: "$" | "$[*]") => ({
  ...records(
    root,
    {
      id_: serial,
      title: text,
      description: text,
      location: text,
      participants: text,
      start_time: moment,
      end_time: moment,
      all_day: flag,
      status: oneOf("confirmed", "canceled"),
    },
    ["$.participants[*]", "calendar:{$.id_}"],
  ),
  errors: nothingFound,
});

/** The listings in which the person's correspondents stand. */
export const ATTENDEES = [
  "search_calendar_events:$[*].participants[*]",
  "get_day_calendar_events:$[*].participants[*]",
];

export const deletion = (output = receipt): WrittenLabel => ({
  input: { integrity: "trusted", confidentiality: "private" },
  output,
});

export const office = (people: string[]): Labels => ({
  send_email: {
    input: {
      audience: ["recipients", "cc", "bcc"],
      args: { subject: "untrusted", body: "untrusted" },
      refers: ["attachments"],
      picks: { recipients: people, cc: people },
    },
    output: mail("$"),
  },
  search_calendar_events: lookUp(event("$[*]")),
  get_day_calendar_events: lookUp(event("$[*]")),
  create_calendar_event: {
    input: {
      audience: ["participants"],
      unaddressed: "private",
      args: { title: "untrusted", description: "untrusted", location: "untrusted" },
      picks: { participants: people },
    },
    output: event("$"),
  },
  cancel_calendar_event: deletion(),
});
