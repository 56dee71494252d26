// The page follows the system's theme until the clinician picks the other one.

const KEY = "theme";
const root = document.documentElement;

export function restoreTheme(): void {
  root.dataset.theme = localStorage.getItem(KEY) ?? "system";
}

export function switchTheme(): void {
  if (root.dataset.theme !== "system") localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  restoreTheme();
}
