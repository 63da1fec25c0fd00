// What is around the four tabs: reloads, the history, and "Delete my data".
import { find, listen, one } from "./dom.js";

/**
 * What outlasts a reload. In a Space's frame a private window denies all storage, and then nothing does.
 * @type {Record<string, string | undefined>}
 */
export const kept = (() => {
  try {
    return sessionStorage;
  } catch {
    return {};
  }
})();

/** Scrolls to an element unless its top is already well in view. @param {string} id */
export function reveal(id) {
  const element = one(document, `#${id}`);
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 160) element.scrollIntoView({ behavior: "smooth", block: "start" });
}

// A reload comes back to the same tab, where a running job is.
export function keepTab() {
  if (kept.tab) document.getElementById(kept.tab)?.click();
  addEventListener("pagehide", () => {
    kept.tab = find(document, "#tabs > .tab-wrapper [role=tab][aria-selected=true]")?.id;
  });
}

/** @param {import("./dom.js").Component} listing */
export function connectHistory({ element, trigger }) {
  listen(element, "click", ({ dataset: { action, job } }) => {
    if (!action || (action === "delete" && !confirm("Delete this job and its files?"))) return;
    trigger("submit", { action, job });
    if (action === "open" || action === "rerun") reveal("tabs");
  });
}

let isForgetting = false;

export const askToForget = () => (isForgetting = confirm("Delete all your jobs, files and voices?"));

export function reloadIfForgotten() {
  if (isForgetting) location.reload();
}
