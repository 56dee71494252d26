import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** An HTTP server on a free loopback port. */
export class Loopback {
  readonly server = createServer();
  origin = "";

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${String((this.server.address() as AddressInfo).port)}`;
    return this;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
