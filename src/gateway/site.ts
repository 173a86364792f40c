import type { Logger } from "pino";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import type { Config } from "../policy/schema.ts";
import type { Audit } from "../monitor/types.ts";
import type { Backend } from "../store/backend.ts";
import type { Person } from "../store/types.ts";
import type { Keyring } from "./credentials.ts";
import type { Meter } from "./meter.ts";
import type { People } from "./people.ts";

/** What the parts of one replica share. */
export interface Site {
  readonly config: Config;
  readonly settings: GatewayConfig;
  /** Where clients and browsers reach the gateway. */
  readonly origin: string;
  readonly home: string;
  readonly backend: Backend;
  /** The OS user, whose commands accept pins and clear marks for everybody. */
  readonly operator: Person;
  readonly people: People;
  readonly keyring: Keyring;
  readonly meter: Meter;
  readonly log: Logger;
  readonly audit: Audit;
}
