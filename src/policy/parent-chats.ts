/** The hooks set it in Claude Code's shell. */
export const PARENT_VARIABLE = "SHEEPFOLD_CHAT";

/** Each names a chat to whatever its commands start. Codex sets the second. */
export const PARENT_VARIABLES = [PARENT_VARIABLE, "CODEX_SESSION_ID"];

/** The chats from whose shells a process with this environment was started. */
export const parentChats = (env: Readonly<Record<string, string | undefined>>): string[] =>
  PARENT_VARIABLES.flatMap((name) => env[name] || []);
