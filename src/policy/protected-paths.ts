import { dirname, join } from "node:path";
import { weightsPath } from "./agent-schema.ts";
import { clientConfigFiles, PROJECT_CONFIG_GLOBS } from "./client-files.ts";
import { defaultConfigPath, packageFolder, packsFolder } from "./places.ts";
import type { Config } from "./schema.ts";

export interface ProtectedPaths {
  /** It holds hidden text, credentials, the saved model and its runtime, so it may not even be read. */
  readonly secret: string;
  /** The settings and the program. They decide what is allowed, so they may not be changed. */
  readonly settings: readonly string[];
  /** It is read again as it changes, so it is protected wherever its links lead at the time. */
  readonly config?: string | undefined;
  /** Globs for a client's settings in any project, and for the folders that hold them. */
  readonly projectFiles: readonly string[];
  readonly projectFolders: readonly string[];
}

export const protectedPaths = (
  config: Pick<Config, "path" | "file" | "packFiles" | "model" | "eachModel">,
  home: string,
): ProtectedPaths => ({
  secret: home,
  config: config.file,
  settings: [
    config.path,
    ...config.packFiles,
    ...[config.model, config.eachModel].flatMap((model) => weightsPath(model) ?? []),
    dirname(defaultConfigPath()),
    ...clientConfigFiles(),
    // Where Claude Desktop keeps a bundle's settings, which name the config and the model.
    ...clientConfigFiles()
      .filter((file) => file.endsWith("claude_desktop_config.json"))
      .map((file) => join(dirname(file), "Claude Extensions Settings")),
    join(packageFolder, "dist"),
    packsFolder,
  ],
  projectFiles: PROJECT_CONFIG_GLOBS,
  projectFolders: ["**/.{claude,cursor,vscode,codex,gemini,zed,devin,opencode}"],
});
