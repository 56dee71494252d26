import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import path from "node:path";

function findChromium(): string {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
  const found = process.env.CHROMIUM ?? onPath;
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its full path.");
  return found;
}

export default defineConfig({
  testDir: "tests",
  forbidOnly: true,
  workers: 1,
  // A test that needs this is still reported, as flaky.
  retries: 1,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    locale: "en-GB",
    viewport: { width: 1280, height: 800 },
    launchOptions: { executablePath: findChromium(), args: ["--disable-quic"] },
  },
  projects: [
    { name: "scripted", testMatch: "*.spec.ts", testIgnore: "demo.spec.ts" },
    // These two need `cargo build` and the model, which the first start may have to download.
    { name: "demo", testMatch: "demo.spec.ts", timeout: 600_000 },
    { name: "screenshot", testMatch: "screenshot.ts", timeout: 600_000 },
  ],
});
