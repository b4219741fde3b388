import type { Replies } from "./protocol.js";
import type { View } from "./view.js";

export class Connection {
  constructor(view: View);
  held: string[];
  call<Path extends keyof Replies>(path: Path, body?: object): Promise<Replies[Path]>;
  open(): Promise<void>;
}
