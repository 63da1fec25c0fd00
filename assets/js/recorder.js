// Records the microphone, and hands the recording over as if it had been dropped here.
import { define, one } from "./dom.js";
import { anchorOf, say } from "./remarks.js";
import { tabOf } from "./tab.js";

const SUFFIXES = { "audio/mp4": "m4a", "audio/ogg": "ogg" };

export class Recorder extends HTMLElement {
  /** @type {MediaRecorder | undefined} */ #recorder;
  #isStarting = false;
  labels = ["Record", "Stop recording"];

  setUp() {
    one(this, "button").onclick = () => (this.#recorder ? this.#recorder.stop() : this.#isStarting || this.start());
    addEventListener("beforeunload", (event) => this.#recorder && event.preventDefault());
  }

  async start() {
    this.#isStarting = true;
    const stream = await navigator.mediaDevices?.getUserMedia({ audio: true }).catch(() => undefined);
    this.#isStarting = false;
    const cure = isSecureContext ? "allow it in the browser, and check that there is one" : "browsers allow it only over HTTPS";
    say(anchorOf(this), stream ? "" : `The microphone cannot be used; ${cure}.`, "problem");
    if (!stream) return;
    const [recorder, ended] = [new MediaRecorder(stream), this.began(stream)];
    recorder.ondataavailable = ({ data }) => {
      for (const track of stream.getTracks()) track.stop();
      this.#show(undefined);
      const suffix = Object.entries(SUFFIXES).find(([type]) => data.type.startsWith(type))?.[1] ?? "webm";
      tabOf(this).actions.send([new File([data], `recording.${suffix}`)], this);
      ended();
    };
    recorder.start();
    this.#show(recorder);
  }

  /** Gives what to do once the recording has been handed over. @param {MediaStream} _stream @returns {() => unknown} */
  began(_stream) { return () => {}; }

  /** @param {MediaRecorder | undefined} recorder */
  #show(recorder) {
    this.#recorder = recorder;
    Object.assign(one(this, "button"), { textContent: this.labels[Number(Boolean(recorder))], className: recorder ? "danger" : "" });
  }
}

define("quartet-recorder", Recorder);
