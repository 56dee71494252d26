import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

export const REPOSITORY = path.resolve(import.meta.dirname, "../../../..");
export const TARGET = path.resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target");

/** A server process on a workspace of its own. */
export class Server {
  /** The editor's address, with the token. */
  url = "";
  /** Standard error, of all starts. */
  log = "";
  /** A file of the certificate authorities that it trusts, in place of this computer's. */
  authorities: string | undefined;
  readonly #workspace = mkdtempSync(path.join(tmpdir(), "notewright-"));
  #process: ChildProcess | undefined;

  /** A restart keeps the port. */
  startScripted(token = "a&b+c", ...options: string[]): Promise<void> {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    return this.#start("debug/examples/scripted_server", [this.#workspace, address, token, ...options]);
  }

  /** `config` is a configuration file's text. */
  startConfigured(config: string): Promise<void> {
    const file = path.join(this.#workspace, "config.toml");
    writeFileSync(file, config);
    return this.startScripted("unused", "--config", file);
  }

  /** Runs a command on the workspace, and gives what it printed. */
  run(...command: string[]): string {
    const program = path.join(TARGET, "debug/notewright");
    return execFileSync(program, [...command, "--workspace", this.#workspace], { encoding: "utf8" });
  }

  /** Each table is a CSV file's name and lines. */
  import(tables: Record<string, string[]>): void {
    const folder = mkdtempSync(path.join(tmpdir(), "export-"));
    for (const [name, lines] of Object.entries(tables))
      writeFileSync(path.join(folder, `${name}.csv`), `${lines.join("\n")}\n`);
    this.run("import", folder, "--same-patients");
    rmSync(folder, { recursive: true });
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
    const env = { ...process.env, ...(this.authorities && { SSL_CERT_FILE: this.authorities }) };
    const child = spawn(path.join(TARGET, program), options, { env, stdio: ["ignore", "pipe", "pipe"] });
    child.stderr.on("data", (text: Buffer) => (this.log += text.toString()));
    await once(child, "spawn");
    this.#process = child;
    for await (const line of createInterface(child.stdout)) {
      if (!/^https?:\/\//.test(line)) continue;
      this.url = line;
      return;
    }
    throw new Error(`${program} ended without printing an address. ${this.log}`);
  }
}
