/// <reference lib="dom" />
// What the pages do beyond their HTML. Each works without it.
import { showChart } from "./chart.ts";
import { enhanceForms } from "./forms.ts";

const LIVE_INTERVAL = 5000;

async function copy(button: HTMLElement): Promise<void> {
  const code = button.parentElement?.querySelector("code") as HTMLElement;
  getSelection()?.selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // There is no clipboard on plain HTTP. The text is selected, so a key copies it.
    button.textContent = "Selected";
  }
  setTimeout(() => button.textContent = "Copy", 2000);
}

function keepLive(holder: HTMLElement): void {
  const isEmpty = (): boolean => holder.querySelector("[data-lifetime='0']") !== null;
  const wasEmpty = isEmpty();
  async function update(): Promise<void> {
    if (document.hidden) return;
    const response = await fetch(holder.dataset.live ?? "", { redirect: "manual" });
    if (!response.ok) return;
    const figures = await response.text();
    if (figures !== holder.innerHTML) holder.innerHTML = figures;
    if (wasEmpty && !isEmpty()) location.reload();
  }
  // While the service cannot be reached, the last totals stay.
  const next = (): unknown => setTimeout(() => update().then(next, next), LIVE_INTERVAL);
  next();
}

addEventListener("DOMContentLoaded", () => {
  const each = (selector: string, act: (element: HTMLElement) => void): void =>
    document.querySelectorAll<HTMLElement>(selector).forEach(act);
  each("[data-copy]", (button) => button.addEventListener("click", () => copy(button)));
  each("[data-live]", keepLive);
  each("[data-chart]", showChart);
  enhanceForms();
});
