import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer, type Server, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";

/** An HTTP server on a free loopback port. */
export class Loopback {
  readonly server = createServer();
  origin = "";
  #front: Server | undefined;

  /** With TLS it is called localhost, which to a browser is another site than 127.0.0.1. */
  async start(tls?: ServerOptions): Promise<this> {
    this.#front = tls && createTlsServer(tls, (...exchange) => this.server.emit("request", ...exchange));
    const listener = this.#front ?? this.server;
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const { port } = listener.address() as AddressInfo;
    this.origin = `${tls ? "https://localhost" : "http://127.0.0.1"}:${String(port)}`;
    return this;
  }

  stop(): void {
    (this.#front ?? this.server).close().closeAllConnections();
  }
}
