// Which sections the clinician has folded or opened. Their names are the same for every patient.

const KEY = "chart-sections";

export function rememberedFolds(): Record<string, boolean> {
  try {
    return { ...(JSON.parse(localStorage.getItem(KEY) ?? "{}") as Record<string, boolean>) };
  } catch {
    return {};
  }
}

export function rememberFold(section: string, isOpen: boolean): void {
  localStorage.setItem(KEY, JSON.stringify({ ...rememberedFolds(), [section]: isOpen }));
}
