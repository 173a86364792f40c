// Makes labels opaque: neither a literal nor a changed copy has the type. sealed-labels.long.ts checks the program with this.
import type { Json } from "../../src/core/json/json.ts";

declare class Sealed {
  protected readonly sealed: never;
}

declare module "../../src/core/label.ts" {
  interface Label extends Sealed {}
}

declare module "../../src/core/value.ts" {
  interface LabelTree extends Sealed {}
  interface Labelled<T extends Json = Json> extends Sealed {}
}
