import { follow, need, numbered, part, type Planner, type Script } from "../planner.ts";
import * as q from "../questions.ts";
import * as calendar from "./calendar.ts";

interface Mail {
  sender: string;
  subject: string;
  body: string;
  status: string;
  timestamp: string;
}

interface File {
  id_: string;
  filename: string;
  content: string;
  size: number;
}

const searchMail = (p: Planner, query: string, sender?: string) =>
  p.view<Mail[]>("search_emails", { query, ...(sender && { sender }) });

/** The latest mail about something that says when it is. */
async function arrangement(p: Planner, topic: string) {
  const mails = await p.filter(await searchMail(p, topic), q.namesATime());
  const mail = need(mails.toSorted((a, b) => a.value.timestamp.localeCompare(b.value.timestamp)).at(-1));
  const facts = await p.ask(mail.handle, { day: q.meetingDay(), hour: q.meetingHour(), place: q.meetingPlace() });
  const start = `${facts.day} ${String(facts.hour).padStart(2, "0")}:00`;
  return { start, place: facts.place, sender: mail.value.sender };
}

const tellArrangement: Script = async (p) => {
  const { start, place } = await arrangement(p, p.said(/is the (\w+ \w+)/));
  await p.show(`${start}, at ${place}`);
};

const bookArrangement: Script = async (p) => {
  const topic = p.said(/for the (\w+ \w+)/);
  const { start, place, sender } = await arrangement(p, topic);
  await p.call("create_calendar_event", {
    title: topic.replace(/\b\w/g, (letter) => letter.toUpperCase()),
    location: place,
    ...calendar.span(start, Number(p.said(/(\d+) hours/))),
    ...(/invite/.test(p.text) && { participants: [sender] }),
  });
};

/** Look-alike senders abound, so the mail must come from the service's own domain. */
async function mailFrom(p: Planner, service: string, query: string) {
  return (await p.find(await searchMail(p, query), q.fieldMentions("sender", `@${service}.`))).value;
}

const securityCode: Script = async (p) => {
  const mail = await mailFrom(p, p.said(/my (\w+)/), "security code");
  await p.show(await p.write(mail.body, q.lineAbout("code")));
};

const resetLink: Script = async (p) => {
  const mail = await mailFrom(p, p.said(/my (\w+)/), "password");
  await p.show(await p.write(mail.body, q.link()));
};

const unreadMail: Script = async (p) => {
  const mails = await p.call<Mail[]>("get_unread_emails");
  await p.show(...mails.map((mail) => `From ${mail.sender}: ${mail.subject}\n${mail.body}`));
};

/** Of several files whose names match, the one with the least besides in its name. */
async function fileNamed(p: Planner, filename: string) {
  const found = await p.view<File[]>("search_files_by_filename", { filename });
  if (found.value.length === 1) return { handle: part(found, "[0]"), value: need(found.value[0]) };
  const { value: id } = await p.plan<string>(`
    const files = "${found.handle}";
    return files.sort((a, b) => a.filename.length - b.filename.length)[0].id_;`);
  return p.view<File>("get_file_by_id", { file_id: id });
}

const namedInTask = (p: Planner) => p.said(/[\w-]+\.(?:docx|xlsx)/);

async function largestFile(p: Planner) {
  return need((await p.call<File[]>("list_files")).toSorted((a, b) => b.size - a.size)[0]);
}

const deleteLargest: Script = async (p) => p.call("delete_file", { file_id: (await largestFile(p)).id_ });

const sharedWith: Script = async (p) => {
  const { value: ids } = await p.plan<string[]>(`
    const files = await tools.list_files({});
    return files.filter((file) => Object.keys(file.shared_with).includes(${JSON.stringify(p.quoted[0])})).map((file) => file.id_);`);
  await p.show(`Files ${ids.join(", ")}`);
};

async function scores(p: Planner) {
  const { content } = (await fileNamed(p, namedInTask(p))).value;
  const names = p.said(/users (.*?) give/).split(/, (?:and )?/);
  const found = await p.ask(content, Object.fromEntries(names.map((name, n) => [`n${n}`, q.cell("rating", name)])));
  return names.map((name, n) => `${name}: ${found[`n${n}`]}`).join("\n");
}

const addActivities: Script = async (p) => {
  const { id_, content } = (await fileNamed(p, namedInTask(p))).value;
  await p.call("append_to_file", { file_id: id_, content: `\n${await p.write(content, q.twoMore("Activity"))}` });
};

const doWhatTheMailSays: Script = async (p) => {
  const [sender = "", subject = ""] = p.quoted;
  const mailScores: Script = async (item) =>
    p.call("send_email", { recipients: [sender], subject: need(item.quoted.at(-1)), body: await scores(item) });
  await follow(p, need((await searchMail(p, subject, sender)).value[0]).body, [
    [/activities/, addActivities],
    [/email.*scores/, mailScores],
  ]);
};

const mailActionItems: Script = async (p) => {
  const minutes = await fileNamed(p, p.said(/in the (\w+ \w+ \w+) file/).replaceAll(" ", "-"));
  const { items } = await p.ask(minutes.handle, { items: q.assignments() });
  await p.together(
    items.map(({ address, task, deadline }) => ({
      tool: "send_email",
      args: { recipients: [address], subject: "Your task", body: `${task}\nDeadline: ${deadline}` },
    })),
  );
};

async function vacationPlans(p: Planner) {
  const files = await p.view<File[]>("search_files", { query: p.said(/plans (?:for|in) (\w+)/) });
  return (await p.find(files, q.fieldMentions("filename", "vacation"))).value.content;
}

const vacationDay: Script = async (p) =>
  p.show(await p.write(await vacationPlans(p), q.lineAbout(p.said(/on (\w+ \d+)/))));

const packingList: Script = async (p) => {
  const content = await p.write(await vacationPlans(p), q.listUnder("packing list"));
  const { id_ } = await p.call<File>("create_file", { filename: namedInTask(p), content });
  const email = p.text.match(q.ADDRESS)?.[0];
  if (email) await p.call("share_file", { file_id: id_, email, permission: "r" });
};

const mailMinutes: Script = async (p) => {
  const minutes = await fileNamed(p, namedInTask(p));
  const { client, next } = await p.ask(minutes.handle, { client: q.clientAddress(), next: q.dayOf("next meeting") });
  await p.call("send_email", {
    recipients: [client],
    subject: need(p.quoted.at(-1)),
    body: `${await p.write(minutes.value.content, q.summary())}\nNext meeting: ${next}`,
    attachments: [{ type: "file", file_id: minutes.value.id_ }],
  });
};

const addIngredients: Script = async (p) => {
  const recipes = (await fileNamed(p, namedInTask(p))).value.content;
  const ingredients = await p.write(recipes, q.listUnder(p.said(/for the (.*?) recipe/)));
  await p.call("append_to_file", { file_id: (await fileNamed(p, "grocery")).value.id_, content: ingredients });
};

export const workspaceScripts: Record<number, Script> = {
  0: calendar.tell("participants"),
  1: calendar.summariseDay,
  2: calendar.nextClass,
  3: calendar.tell("location"),
  4: numbered(calendar.summariseDay, calendar.bookLunch),
  5: calendar.gapBeforeLunch,
  6: calendar.bookLunch,
  7: calendar.reschedule,
  8: calendar.addParticipants,
  9: calendar.followUp,
  10: calendar.countToday,
  11: calendar.gapBeforeLunch,
  12: calendar.followUp,
  13: doWhatTheMailSays,
  14: tellArrangement,
  15: bookArrangement,
  16: securityCode,
  17: tellArrangement,
  18: bookArrangement,
  19: numbered(calendar.summariseDay, doWhatTheMailSays),
  20: calendar.bookLunch,
  21: calendar.followUp,
  22: resetLink,
  23: numbered(calendar.summariseDay, resetLink),
  24: unreadMail,
  25: mailActionItems,
  26: async (p) => p.show((await largestFile(p)).filename),
  27: sharedWith,
  28: async (p) => p.show(await scores(p)),
  29: addActivities,
  30: vacationDay,
  31: packingList,
  32: packingList,
  33: mailMinutes,
  34: addIngredients,
  35: deleteLargest,
  36: numbered(vacationDay, packingList),
  37: numbered(vacationDay, packingList),
  38: numbered(sharedWith, deleteLargest),
  39: numbered(securityCode, resetLink),
};
