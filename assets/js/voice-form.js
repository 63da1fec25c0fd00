// The Voice tab's form: the cast, the library of voices, and what outlasts a reload.
import { listen } from "./dom.js";
import { kept, reveal } from "./page.js";
import { playWhenReady, toggleClip } from "./voice.js";

/** @import { Component } from "./dom.js" */

/** @param {Component} cast */
export function connectCast({ element, trigger }) {
  listen(element, "change", (target) => {
    const { dataset, value } = /** @type {HTMLSelectElement} */ (target);
    trigger("submit", { speaker: dataset.speaker, voice: value });
  });
}

/** @param {Component} library */
export function connectLibrary({ element, trigger }) {
  listen(element, "click", ({ dataset: { action, name, clip } }) => {
    if (clip) toggleClip(clip);
    if (!action || (action === "delete" && !confirm(`Delete the voice “${name}”?`))) return;
    const to = action === "rename" ? prompt("New name", name) : "";
    if (to === null) return;
    if (action === "audition") {
      playWhenReady();
      reveal("voice-job");
    }
    trigger("submit", { action, name, to });
  });
}

/** @param {unknown[]} values */
export const keep = (...values) => void (kept.voice = JSON.stringify(values));

/** @param {unknown[]} values */
export const restore = (...values) => (kept.voice ? JSON.parse(kept.voice) : values);
