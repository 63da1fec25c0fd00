// The Voice tab's player and line editor. The job view is redrawn as lines arrive, so the sound lives
// outside it.
import { all, closest, find, listen, one, send } from "./dom.js";
import { edits, gapBefore, labelOf, toggled } from "./takes.js";

/** @import { Mode, Take } from "./takes.js" */

const preview = new Audio(); // plays takes one by one until the whole recording exists
const clip = new Audio(); // a saved voice's
const view = () => one(document, "#voice-job");
const result = () => find(view(), ".job-result") ?? view(); // it may be mounted later
const shownJob = () => find(result(), "[data-job]")?.dataset.job;
const shownLines = () => all(result(), ".lines > li");
const wordsOf = (/** @type {HTMLElement} */ line) => one(line, "[contenteditable]").textContent;

/** The one being previewed. @type {string | undefined | null} */
let job = null;
let next = 0; // its take to play next
let mode = /** @type {Mode} */ ("idle");
let gap = 0; // the timer of the pause before that take
/** A new job is on its way to replace this one. @type {{job?: string} | null} */
let playAfter = null;
/**
 * While an edit is spoken: the job it changes, its line, and a still copy of the view.
 * @type {{job?: string | null, number?: string, copy: HTMLElement, scrolled: number} | null}
 */
let edit = null;
let stopAt = Infinity;

/** @param {Mode} value */
function setMode(value) {
  mode = view().dataset.preview = value;
  clearTimeout(gap);
  gap = 0;
}

/** @param {string} words */
function announce(words) {
  view().style.setProperty("--now-playing", words && `"${CSS.escape(words)}"`);
}

/** @param {HTMLAudioElement} audio */
function play(audio) {
  audio.play().catch(({ name }) => {
    if (audio === preview && name === "NotAllowedError") setMode("paused"); // the browser wants a click
  });
}

/** @param {HTMLElement} line @param {boolean} alone */
function playRecording(line, alone) {
  const audio = one(result(), ".recording audio");
  audio.currentTime = Number(line.dataset.start);
  stopAt = alone ? Number(line.dataset.end) : Infinity;
  play(audio);
}

function advance() {
  if (mode !== "waiting" || gap) return;
  const take = JSON.parse(find(result(), ".preview")?.dataset.lines ?? "[]")[next];
  if (take) {
    gap = setTimeout(() => playTake(take), gapBefore(take, next));
  } else if (find(result(), ".recording")) {
    const line = all(result(), ".lines > [data-opens]")[next];
    setMode("idle");
    if (line) playRecording(line, false);
  }
}

/** @param {Take} take */
function playTake(take) {
  preview.src = take.url;
  next += 1;
  setMode("playing");
  announce(labelOf(take));
  play(preview);
}

function togglePreview() {
  setMode(toggled(mode, next, preview.ended));
  if (mode === "paused") preview.pause();
  else if (mode === "playing") play(preview);
  else advance();
}

function onRedraw() {
  if (shownJob() !== job) {
    preview.pause();
    [job, next] = [shownJob(), 0];
    setMode("idle");
    announce("");
  }
  if (playAfter && job && job !== playAfter.job) {
    playAfter = null;
    setMode("waiting");
  }
  if (edit && job !== edit.job) {
    const stopped = find(view(), '[data-state="failed"], [data-state="cancelled"]');
    if (stopped || find(result(), ".recording")) endEdit();
  }
  advance();
}

// The view would empty while an edit is spoken, so a copy holds the reader's place.
/** @param {string} [number] */
function beginEdit(number) {
  const copy = /** @type {HTMLElement} */ (one(result(), ".recording").cloneNode(true));
  const scrolled = one(result(), ".lines").scrollTop;
  copy.inert = true;
  find(copy, `[data-number="${number}"]`)?.classList.add("retaking");
  one(result(), "audio").pause();
  find(copy, ".now")?.classList.remove("now");
  view().append(copy);
  one(copy, ".lines").scrollTop = scrolled;
  [playAfter, edit] = [null, { job, number, copy, scrolled }];
}

function endEdit() {
  if (!edit) return;
  const { job: before, number, copy, scrolled } = edit;
  edit = null;
  copy.remove();
  const list = find(result(), ".lines");
  if (list) list.scrollTop = scrolled;
  const line = job !== before && find(result(), `[data-number="${number}"]`);
  if (line) playRecording(line, true);
}

/** @param {Event} event */
function follow({ target }) {
  const audio = /** @type {HTMLAudioElement} */ (target);
  const now = audio.currentTime;
  if (now >= stopAt) {
    audio.pause();
    stopAt = Infinity;
  }
  for (const line of shownLines()) {
    const isNow = !audio.paused && Number(line.dataset.start) <= now && now < Number(line.dataset.end);
    if (isNow && !line.classList.contains("now")) bringIntoList(line);
    line.classList.toggle("now", isNow);
  }
}

/** Scrolls the list alone, and never from under the reader's hand. @param {HTMLElement} line */
function bringIntoList({ offsetTop, offsetHeight }) {
  const list = one(result(), ".lines");
  const top = offsetTop - list.scrollTop;
  const isHidden = top < 0 || top + offsetHeight > list.clientHeight;
  if (!isHidden || list.matches(":hover, :focus-within")) return;
  list.scrollTo({ top: offsetTop, behavior: "smooth" });
}

/** @param {import("./dom.js").Component} relay */
export function connect(relay) {
  /** @param {HTMLElement} target @param {string} [format] */
  function submit(target, format) {
    const number = closest(target, ".lines > li")?.dataset.number;
    const lines = shownLines().map((line) => ({ ...line.dataset, typed: wordsOf(line) }));
    send(relay, { lines: edits(lines, number), format });
    beginEdit(number);
  }
  const attributeFilter = ["data-job", "data-lines", "data-state"];
  new MutationObserver(onRedraw).observe(view(), { childList: true, subtree: true, attributeFilter });
  onRedraw(); // a job may have been drawn before this module arrived
  // A refused edit leaves the recording as it was. Python tells by an event, as an import would lag.
  addEventListener("quartet-edit-refused", endEdit);
  preview.onended = () => (setMode("waiting"), advance());
  view().addEventListener("timeupdate", follow, true);
  view().addEventListener("play", () => (preview.pause(), setMode("idle")), true);
  listen(view(), "click", (target) => {
    const { action, format } = target.dataset;
    const line = closest(target, ".lines > li");
    if (action === "preview") togglePreview();
    if (action === "play" && line) playRecording(line, true);
    if (action === "retake" || format) submit(target, format);
  });
  listen(view(), "input", (target) => {
    const line = closest(target, ".lines > li");
    line?.classList.toggle("changed", wordsOf(line) !== line.dataset.text);
  });
  listen(view(), "keydown", (target, event) => {
    if (event.key !== "Enter" || event.isComposing || !target.isContentEditable) return;
    event.preventDefault();
    submit(target);
  });
}

/** @param {string} url */
export function toggleClip(url) {
  if (!clip.paused && clip.src.endsWith(url)) return clip.pause();
  clip.src = url;
  play(clip);
}

export function playWhenReady() {
  playAfter = { job: shownJob() };
}
