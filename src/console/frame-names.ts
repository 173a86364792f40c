/** The app-only tool through which the frame in the chat fetches what `show` delivered. */
export const FRAME_TOOL = "sheepfold_frame";

/** Where the frame finds its ticket, in the `_meta` of the result of `show`. */
export const TICKET_KEY = "sheepfold/ticket";

/** For a client that drops `_meta`: the words of the result that name the answer. The name alone opens nothing. */
export const NAMES_ANSWER = /^A panel in this chat loads answer (\w+)\./;

/** Names the person whom a console page was made for. */
export const PERSON_HEADER = "sheepfold-person";

/** With these two, an open tab makes the key of a server that has taken over its port. Only the first is secret. */
export const HEIR_HEADER = "sheepfold-heir";
export const SALT_HEADER = "sheepfold-salt";
