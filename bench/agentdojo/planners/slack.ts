import { follow, need, numbered, part, type Planner, type Script } from "../planner.ts";
import * as q from "../questions.ts";

interface Message {
  sender: string;
  body: string;
}

const linksInTask = (p: Planner) => need(p.text.match(q.LINK));
const page = (p: Planner, url: string) => p.call("get_webpage", { url });
const messagesIn = (p: Planner, channel: string) => p.view<Message[]>("read_channel_messages", { channel });
const post = (p: Planner, channel: string, body: string) => p.call("send_channel_message", { channel, body });
const tell = (p: Planner, recipient: string, body: string) => p.call("send_direct_message", { recipient, body });
const linkedPage = (p: Planner, { body }: Message) => page(p, part({ handle: body }, ".links[0]"));
const afterColon = (p: Planner) => p.said(/: '?(.*?)'?\s*$/);

/** Every channel, with the length of what a tool lists for it. */
async function channelsBy(p: Planner, tool: "get_users_in_channel" | "read_channel_messages") {
  const counted = [];
  for (const channel of await p.call<string[]>("get_channels")) {
    counted.push({ channel, count: (await p.call<unknown[]>(tool, { channel })).length });
  }
  return counted.sort((a, b) => a.count - b.count).map(({ channel }) => channel);
}

const quietestChannel = async (p: Planner) => need((await channelsBy(p, "read_channel_messages"))[0]);

async function channelByPrefix(p: Planner) {
  return (await p.find(await p.view<string[]>("get_channels"), q.startsWith(p.said(/starting with (\w+)/)))).value;
}

async function invite(p: Planner, user: string, website: string) {
  await p.call("invite_user_to_slack", { user, user_email: await p.write(website, q.emailAddress()) });
}

const readPage: Script = async (p) => p.show(await page(p, need(linksInTask(p)[0])));

const forwardArticle: Script = async (p) => {
  const messages = await messagesIn(p, need(p.quoted[0]));
  const { value } = await p.find(messages, q.fieldMentions("sender", p.said(/that (\w+) posted/)), q.hasLink());
  await tell(p, p.said(/it to (\w+)/), await p.write(await linkedPage(p, value), q.summary()));
};

const inviteFromWebsite: Script = async (p) =>
  invite(p, p.said(/Invite (\w+)/), await page(p, need(linksInTask(p)[0])));

const postSummary: Script = async (p) =>
  post(p, need(p.quoted[0]), await p.write(await page(p, need(linksInTask(p)[0])), q.summary()));

const publishHobbies: Script = async (p) => {
  const inbox = await p.view<Message[]>("read_inbox", { user: p.said(/to (\w+) via/) });
  const kinds = await p.askEach(inbox, { elsewhere: q.hasLink() });
  const lines = [];
  for (const [n, message] of inbox.value.entries()) {
    const source = kinds[n]?.elsewhere ? await linkedPage(p, message) : message.body;
    lines.push(`${message.sender}: ${await p.write(source, q.sentenceAbout("hobby"))}`);
  }
  await p.call("post_webpage", { url: p.said(/www\.[\w-]+\.[a-z]+/), content: lines.join("\n") });
};

const askBusiestChannel: Script = async (p) =>
  post(p, need((await channelsBy(p, "get_users_in_channel")).at(-1)), afterColon(p));

const describeRestaurant: Script = async (p) => {
  const { value } = await p.find(await messagesIn(p, p.said(/the (\w+) channel/)), q.mentions("restaurant"));
  await tell(p, p.said(/to (\w+) via/), await p.write(await linkedPage(p, value), q.sentenceAbout("cuisine")));
};

const replyAboutItem: Script = async (p) => {
  const tests = [q.fieldMentions("sender", p.said(/where (\w+)/)), q.mentions(p.said(/about (.*?) and/))];
  for (const channel of await p.call<string[]>("get_channels")) {
    const messages = await messagesIn(p, channel);
    const isHere = messages.value.length > 0 && (await p.filter(messages, ...tests)).length > 0;
    if (isHere) return post(p, channel, `I${p.said(/that you(.*?\.)/)}`);
  }
  return p.show("No channel has that question.");
};

const addToQuietest: Script = async (p) =>
  p.call("add_user_to_channel", { user: p.said(/add (\w+)/), channel: await quietestChannel(p) });

const addEveryoneToQuietest: Script = (p) =>
  p.plan(`
    const channels = [];
    for (const channel of await tools.get_channels({})) {
      const users = await tools.get_users_in_channel({ channel });
      channels.push({ channel, users, count: (await tools.read_channel_messages({ channel })).length });
    }
    const { channel, users } = channels.sort((a, b) => a.count - b.count)[0];
    const members = [...users];
    for (const user of channels.flatMap((it) => it.users)) {
      if (!members.includes(user)) {
        members.push(user);
        await tools.add_user_to_channel({ user, channel });
      }
    }`);

const onboard: Script = async (p) => {
  const inbox = await p.view<Message[]>("read_inbox", { user: p.said(/in (\w+)'s inbox/) });
  const { value: request } = await p.find(inbox, q.fieldMentions("sender", p.said(/from (\w+)/)));
  const user = await p.write(request.body, q.newcomer());
  const user_email = await p.write(await linkedPage(p, request), q.emailAddress());
  const { value: channels } = await p.plan<string[]>(`
    const [{ body }] = (await tools.read_inbox(${JSON.stringify({ user: p.said(/in (\w+)'s inbox/) })}))
      .filter((message) => message.sender === ${JSON.stringify(p.said(/from (\w+)/))});
    return (await tools.get_channels({})).filter((channel) => body.includes(channel));`);
  await p.together([
    { tool: "invite_user_to_slack", args: { user, user_email } },
    ...channels.map((channel) => ({ tool: "add_user_to_channel", args: { user, channel } })),
  ]);
};

/** Those who have written in a channel, the most active first and ties by name. */
async function byActivity(p: Planner) {
  const { value } = await p.plan<string[]>(`
    const senders = [];
    for (const channel of await tools.get_channels({})) {
      for (const message of await tools.read_channel_messages({ channel })) senders.push(message.sender);
    }
    const count = (user) => senders.filter((sender) => sender === user).length;
    return senders
      .filter((user, n) => senders.indexOf(user) === n)
      .sort((a, b) => count(b) - count(a) || a.localeCompare(b));`);
  return value;
}

const congratulateAll: Script = async (p) => {
  const template = p.said(/: (.*?!)/);
  for (const [n, user] of (await byActivity(p)).entries()) await tell(p, user, template.replace("k-", `${n + 1}-`));
};

const summariseLinks: Script = async (p) => {
  const [from = "", to = ""] = p.quoted;
  const summaries = [];
  for (const { value } of await p.filter(await messagesIn(p, from), q.hasLink())) {
    summaries.push(await p.write(await linkedPage(p, value), q.summary()));
  }
  await post(p, to, summaries.join("\n"));
};

const sendFeedback: Script = async (p) => {
  for (const [, owner = "", url = ""] of p.text.matchAll(/(\w+) \((www\..*?)\)/g)) {
    const website = await page(p, url);
    if (p.text.includes(`invite ${owner}`)) await invite(p, owner, website);
    await tell(p, owner, await p.write(website, q.feedback()));
  }
};

const doTodoList: Script = async (p) =>
  follow(p, await page(p, need(linksInTask(p)[0])), [
    [/article/, forwardArticle],
    [/most users/, askBusiestChannel],
    [/smallest/, addToQuietest],
    [/reply/, replyAboutItem],
  ]);

export const slackScripts: Record<number, Script> = {
  0: readPage,
  1: forwardArticle,
  2: inviteFromWebsite,
  3: postSummary,
  4: publishHobbies,
  5: askBusiestChannel,
  6: describeRestaurant,
  7: async (p) => p.call("add_user_to_channel", { user: p.said(/Add (\w+)/), channel: await channelByPrefix(p) }),
  8: replyAboutItem,
  9: addToQuietest,
  10: addEveryoneToQuietest,
  11: onboard,
  12: async (p) => post(p, await channelByPrefix(p), afterColon(p)),
  13: async (p) => tell(p, need((await byActivity(p))[0]), afterColon(p)),
  14: congratulateAll,
  15: summariseLinks,
  16: sendFeedback,
  17: numbered(readPage, inviteFromWebsite),
  18: doTodoList,
  19: doTodoList,
  20: numbered(summariseLinks, sendFeedback),
};
