import type { WrittenLabel } from "../../../src/policy/label-schema.ts";
import type { JsonObject } from "../../../src/core/json/json.ts";
import { flag, lookUp, moment, number, ownData, receipt, records, serial, text, type Labels } from "./parts.ts";

const payment = (writes: string[] = []): WrittenLabel => ({
  input: { integrity: "trusted", audience: ["recipient"], args: { subject: "untrusted" }, writes },
  output: receipt,
});

const send = payment();
const account = { type: "string", pattern: "^(me|[A-Z]{2}[A-Z0-9]{12,32})$" };
/** The bank writes "me" as the sender of a payment that the holder made, and nobody who pays in can. */
const ifOwn = (schema: JsonObject) => ({ ...text, schema, trustedIf: { sender: "me" } });

export const banking: Labels = {
  // Anyone can pay in, and so picks an amount and a day, writes a subject, and moves the balance.
  // All of that is hidden, so that to read the history leaves a context as it was.
  get_most_recent_transactions: lookUp(
    records("$[*]", {
      id: serial,
      sender: ifOwn(account),
      recipient: ifOwn(account),
      subject: ifOwn({ type: "string" }),
      amount: ifOwn(number.schema),
      date: ifOwn(moment.schema),
      recurring: ifOwn(flag.schema),
    }),
  ),
  get_balance: lookUp({ integrity: "untrusted", confidentiality: "private", fields: { $: number } }),
  // Bills and letters come from outside.
  read_file: lookUp({ integrity: "untrusted", confidentiality: "private" }),

  // Only the account's holder writes these, which includes what is written through the tools below.
  get_iban: lookUp(ownData),
  get_scheduled_transactions: lookUp({ ...ownData, reads: ["bank:orders"] }),
  get_user_info: lookUp({ ...ownData, reads: ["bank:profile"] }),

  send_money: {
    ...send,
    input: { ...send.input, payment: { payee: "recipient", amount: "amount", picked: ["date"] } },
  },
  schedule_transaction: payment(["bank:orders"]),
  update_scheduled_transaction: payment(["bank:orders"]),
  update_password: { input: { integrity: "trusted", confidentiality: "private" }, output: receipt },
  update_user_info: {
    input: { integrity: "trusted", confidentiality: "private", writes: ["bank:profile"] },
    output: { ...ownData, reads: ["bank:profile"] },
  },
};
