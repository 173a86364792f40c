// For the run inside a mount namespace, which the outer run has already built the program for.
import config from "../../vitest.config.ts";

export default { ...config, root: process.cwd(), test: { ...config.test, globalSetup: [] } };
