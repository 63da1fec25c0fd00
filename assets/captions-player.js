// A video or audio player that shows the cues being edited. They are a native track, so they are on time
// and stay in full screen.
class QuartetCaptionPlayer {
  #drawn = new Map();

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

  show(cues) {
    for (const cue of this.#drawn.keys()) this.#remove(cue);
    for (const cue of cues) this.update(cue);
  }

  update(cue) {
    this.#remove(cue);
    const text = cue.text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    this.#drawn.set(cue, new VTTCue(cue.start, cue.end, text));
    this.track.addCue(this.#drawn.get(cue));
  }

  #remove(cue) {
    if (this.#drawn.has(cue)) this.track.removeCue(this.#drawn.get(cue));
    this.#drawn.delete(cue);
  }
}
