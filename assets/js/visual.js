// The Video and Image tabs.
import { closest, find, listen, one } from "./dom.js";
import { reveal } from "./page.js";

/**
 * The buttons are in results, on either tab, and under the preview.
 * @param {import("./dom.js").Component} preview
 */
export function connectStart({ trigger }) {
  listen(document, "click", ({ dataset }) => {
    if (!dataset.start) return;
    trigger("submit", { job: "", name: "", ...dataset });
    reveal("tabs");
  });
}

// A file dropped on either tab is opened as a result or a prompt, unless it is the starting picture.
// Where the storyboard is showing, the files are its photos.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  listen(document, type, (target, event) => {
    const tab = closest(target, ".visual-tab");
    if (!tab || target.closest(".picture-drop") || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (type !== "drop") return;
    const storyboard = find(tab, ".for-clip");
    const opener = one(storyboard?.offsetParent ? storyboard : tab, ".prompt-tools input[type=file]");
    opener.files = event.dataTransfer.files;
    opener.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

// Editing a caption ticks "Use my edits". Gradio's own input event misses a paste with the mouse.
listen(window, "input", (target) => {
  const look = target.matches(".look .caption textarea") && closest(target, ".look");
  if (look) find(look, "[type=checkbox]:not(:checked)")?.click();
});
