// All that Python may call. The page's head loads it, so that no click waits for the network.
export * as captions from "./captions.js";
export * as page from "./page.js";
export * as storyboard from "./storyboard.js";
export * as visual from "./visual.js";
export * as voice from "./voice.js";
export * as voiceForm from "./voice-form.js";
