import { defineConfig } from "@playwright/test";
import { findBrowser } from "./tests/browsers";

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
    launchOptions: {
      executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
      args: ["--disable-quic"],
    },
  },
  projects: [
    { name: "scripted", testMatch: "*.spec.ts", testIgnore: "demo.spec.ts" },
    // These two need `cargo build` and the model, which the first start may have to download.
    { name: "demo", testMatch: "demo.spec.ts", timeout: 600_000 },
    { name: "screenshot", testMatch: "screenshot.ts", timeout: 600_000 },
  ],
});
