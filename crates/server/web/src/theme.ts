// The page follows the system's theme until the clinician picks the other one.

import { browserStorage } from "./storage";

const KEY = "theme";
const root = document.documentElement;

export function restoreTheme(): void {
  root.dataset.theme = browserStorage.getItem(KEY) ?? "system";
}

export function switchTheme(): void {
  if (root.dataset.theme !== "system") browserStorage.removeItem(KEY);
  else browserStorage.setItem(KEY, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  restoreTheme();
}
