// Which sections the clinician has folded or opened. Their names are the same for every patient.

import { browserStorage } from "../storage";

const KEY = "chart-sections";

export function rememberedFolds(): Record<string, boolean> {
  try {
    return { ...(JSON.parse(browserStorage.getItem(KEY) ?? "{}") as Record<string, boolean>) };
  } catch {
    return {};
  }
}

export function rememberFold(section: string, isOpen: boolean): void {
  browserStorage.setItem(KEY, JSON.stringify({ ...rememberedFolds(), [section]: isOpen }));
}
