import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

export const REPOSITORY = path.resolve(import.meta.dirname, "../../../..");
const TARGET = path.resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target");

/** A server process on a workspace of its own. */
export class Server {
  /** The editor's address, with the token. */
  url = "";
  readonly #workspace = mkdtempSync(path.join(tmpdir(), "notewright-"));
  #process: ChildProcess | undefined;

  /** A restart keeps the port. */
  startScripted(token = "a&b+c", ...options: string[]): Promise<void> {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    return this.#start("debug/examples/scripted_server", [this.#workspace, address, token, ...options]);
  }

  startDemo(): Promise<void> {
    const options = ["--workspace", this.#workspace, "--listen", "127.0.0.1:0", "--no-open"];
    return this.#start("debug/notewright", ["demo", ...options]);
  }

  /** As a crash would. */
  async kill(): Promise<void> {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.#workspace, { recursive: true });
  }

  async #start(program: string, options: string[]): Promise<void> {
    const child = spawn(path.join(TARGET, program), options, { stdio: ["ignore", "pipe", "inherit"] });
    await once(child, "spawn");
    this.#process = child;
    for await (const line of createInterface(child.stdout)) {
      if (!line.startsWith("http://")) continue;
      this.url = line;
      return;
    }
    throw new Error(`${program} ended without printing an address.`);
  }
}
