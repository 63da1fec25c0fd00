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

  /** @param {Cue[]} cues */
  show(cues) {
    for (const drawn of this.#drawn.values()) this.track.removeCue(drawn);
    this.#drawn.clear();
    for (const cue of cues) this.update(cue);
  }

  /** @param {Cue} cue */
  update(cue) {
    const old = this.#drawn.get(cue);
    if (old) this.track.removeCue(old);
    const drawn = new VTTCue(cue.start, cue.end, cue.text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));
    this.#drawn.set(cue, drawn);
    this.track.addCue(drawn);
  }
}
