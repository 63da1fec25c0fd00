// Live captions: a recorder that shows the words meanwhile. Stop has the whole recording transcribed as usual.

import { define, one } from "./dom.js";
import { Recorder } from "./recorder.js";
import { anchorOf, say } from "./remarks.js";
import { RATE, Tail } from "./samples.js";
import { call, on } from "./server.js";
import { tabOf } from "./tab.js";

class Live extends Recorder {
  labels = ["Live captions", "Stop"];

  get box() { return one(tabOf(this), ".live-captions"); }

  setUp() {
    super.setUp();
    on("job", ({ tab, state, words }) => tab === "live" && ["downloading", "loading"].includes(state) && this.show("", words));
  }

  /** @param {MediaStream} stream */
  began(stream) {
    const [tab, context, stop] = [tabOf(this), new AudioContext(), new AbortController()];
    one(this.box, "span").textContent = "";
    this.box.hidden = false;
    this.show("", "");
    this.caption(stream, context, stop.signal).catch((error) => {
      if (!stop.signal.aborted) say(anchorOf(this), `The recording goes on without captions. ${error.message}`, "problem");
    });
    return async () => {
      stop.abort();
      context.close();
      await tab.actions.run("make", {}, this);
      this.box.hidden = true;
    };
  }

  /** One call at a time, so that a slow machine falls no further behind. @param {MediaStream} stream @param {AudioContext} context @param {AbortSignal} signal */
  async caption(stream, context, signal) {
    const tail = new Tail();
    await context.audioWorklet.addModule(new URL("microphone.js", import.meta.url));
    const node = new AudioWorkletNode(context, "microphone", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
    node.port.onmessage = ({ data }) => tail.add(data, context.sampleRate);
    context.createMediaStreamSource(stream).connect(node);
    while (!signal.aborted) {
      const query = new URLSearchParams({ language: tabOf(this).fields.language });
      const { settled, seconds, unsettled } = await call("POST", `page/live?${query}`, new Blob([tail.take()]), signal);
      tail.settle(seconds);
      this.show(settled, unsettled);
      while (tail.fresh < RATE / 4 && !signal.aborted) await new Promise((resolve) => setTimeout(resolve, 30));
    }
  }

  /** @param {string} settled @param {string} unsettled */
  show(settled, unsettled) {
    if (settled) one(this.box, "span").append(`${settled} `);
    one(this.box, "i").textContent = unsettled || (one(this.box, "span").textContent ? "" : "Listening");
  }
}

define("quartet-live", Live);
