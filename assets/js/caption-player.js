// A video or audio player that shows the cues being edited. They are a native track, so they are on time
// and stay in full screen.

/** @import { Cue } from "./cues.js" */

export class CaptionPlayer {
  /** @type {Map<Cue, VTTCue>} */ #drawn = new Map();

  /** @param {string} source @param {boolean} showsPicture @param {() => void} onCue */
  constructor(source, showsPicture, onCue) {
    this.element = Object.assign(document.createElement(showsPicture ? "video" : "audio"), {
      src: source, controls: true, playsInline: true, preload: "metadata",
    });
    this.track = this.element.addTextTrack("captions", "Captions");
    this.track.mode = "showing";
    this.track.addEventListener("cuechange", onCue);
    this.element.addEventListener("seeking", onCue);
  }

  // A hair past the true time, or a seek to a cue's start could land in the cue before.
  get time() { return this.element.currentTime + 0.002; }
  set time(seconds) { this.element.currentTime = seconds + 0.001; }

  /** Cues never change, so only those that have come or gone are touched. @param {Cue[]} cues */
  show(cues) {
    const wanted = new Set(cues);
    for (const [cue, drawn] of this.#drawn) {
      if (!wanted.has(cue)) this.track.removeCue(drawn), this.#drawn.delete(cue);
    }
    for (const cue of cues) {
      if (this.#drawn.has(cue)) continue;
      const drawn = new VTTCue(cue.start, cue.end, cue.text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));
      this.#drawn.set(cue, drawn);
      this.track.addCue(drawn);
    }
  }
}
