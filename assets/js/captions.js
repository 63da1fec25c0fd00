// The caption editor: a player beside a table of cues. It edits a job's documents in the browser;
// saving hands them to the server, which makes a new job of them and so a new editor.
import { CaptionPlayer } from "./caption-player.js";
import * as Cues from "./cues.js";
import { find, listen, one, send } from "./dom.js";
import { kept } from "./page.js";

/**
 * @import { Cue } from "./cues.js"
 * @import { Component } from "./dom.js"
 */

/**
 * @typedef {{name: string, transcript: {segments: Cue[]}, files: string[], fastest: number,
 *   player: string | null, shows_picture: boolean, is_video: boolean}} CaptionDocument
 * @typedef {HTMLElement & {cue: Cue}} Row
 * @typedef {HTMLInputElement & {name: keyof Cue}} CueField
 * @typedef {"split" | "merge" | "add" | "drop" | "undo" | "save" | "replaceAll"} Action
 */

const EDITOR = `
  <select class="captions-which" aria-label="Recording"></select>
  <div class="captions-stage"><p class="captions-now"></p></div>
  <div class="captions-sheet">
    <div class="captions-search">
      <input type="search" name="find" placeholder="Find" aria-label="Find">
      <input type="text" name="replace" placeholder="Replace with" aria-label="Replace with">
      <button data-do="replaceAll">Replace all</button>
    </div>
    <div class="captions-line">
      <p class="captions-count" role="status"></p>
      <label><input type="checkbox" name="whole" checked>Whole words</label>
    </div>
    <div class="captions-rows" role="list"></div>
    <div class="captions-tools">
      <button data-do="split" title="Split this caption at the cursor">Split</button>
      <button data-do="merge" title="Merge this caption with the next">Merge</button>
      <button data-do="add" title="Add a caption after this one">Add</button>
      <button data-do="drop" title="Delete this caption">Delete</button>
      <button data-do="undo">Undo</button>
      <button data-do="save">Save edits</button>
    </div>
  </div>
  <div class="captions-exports"><h3>Download</h3><div class="downloads"></div></div>`;

const ROW = Object.assign(document.createElement("div"), { className: "cue", role: "listitem" });
ROW.innerHTML = `
  <input type="text" name="start" aria-label="Start" inputmode="decimal">
  <input type="text" name="end" aria-label="End" inputmode="decimal">
  <textarea name="text" aria-label="Caption" rows="2" dir="auto"></textarea>`;

/**
 * `ending` tells each one's file among a job's results.
 * @type {{label: string, ending: string, onVideo?: string, title?: string}[]}
 */
const EXPORTS = [
  ...["srt", "vtt", "txt", "json"].map((suffix) => ({ label: suffix.toUpperCase(), ending: `.${suffix}` })),
  {
    label: "Video with a soft track", ending: ".captioned.", onVideo: "soft",
    title: "Quick, and viewers can switch the captions off",
  },
  {
    label: "Video with captions burned in", ending: ".burned.", onVideo: "burned",
    title: "Slower, and they show everywhere",
  },
];
const UNDO_STEPS = 100;

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @param {HTMLElement} field */
const rowOf = (field) => /** @type {Row | null} */ (field.closest(".cue"));

/**
 * What one editor leaves for the next after a save: where the person was, and what they asked for.
 * @type {{base: string, names: string, index: number, ending: string, top: number, time?: number} | null}
 */
let handover = null;
/** @type {Component} */ let relay;

/** @param {Component} component */
export function connect(component) {
  relay = component;
}

class CaptionEditor extends HTMLElement {
  static observedAttributes = ["base"];

  /** @type {CaptionDocument[]} */ documents = [];
  /** @type {Cue[][]} */ cues = []; // of each document
  /** @type {string[]} */ history = [];
  /** @type {Row[]} */ rows = [];
  /** @type {Row | undefined} */ playing;
  /** @type {CaptionPlayer | undefined} */ player;
  base = "";
  saved = "";
  index = 0; // of the document in view
  place = -1; // of the cue that the tools act on
  isEdited = false;
  isTyping = false;

  constructor() {
    super();
    listen(this, "click", ({ dataset }) => dataset.do && this[/** @type {Action} */ (dataset.do)]());
    listen(this, "input", (target) => this.typed(target));
  }

  async attributeChangedCallback() {
    await null; // until the other attributes are set
    if (!this.isConnected) return;
    const base = (this.base = this.getAttribute("base") ?? "");
    const documents = await (await fetch(base + this.getAttribute("src"))).json();
    if (base !== this.base) return;
    this.documents = documents;
    const segments = this.documents.map(({ transcript }) => transcript.segments);
    this.saved = JSON.stringify(segments, ["start", "end", "text"]);
    this.cues = JSON.parse(kept[base] ?? this.saved); // unsaved edits outlast a reload
    this.history = [];
    this.build();
  }

  /** @param {string} name */ area(name) { return one(this, `.captions-${name}`); }
  /** @param {string} name */ field(name) { return one(this, `input[name=${name}]`); }
  /** @param {string} action */ button(action) { return one(this, `button[data-do=${action}]`); }
  get chooser() { return one(this, "select"); }
  get document() { return this.documents[this.index]; }
  get names() { return this.documents.map(({ name }) => name).join("/"); }
  get shown() { return this.cues[this.index]; }

  build() {
    const resumed = handover?.names === this.names && handover.base !== this.base ? handover : null;
    handover = null;
    this.innerHTML = EDITOR;
    this.chooser.append(...this.documents.map(({ name }) => new Option(name)));
    this.chooser.hidden = this.documents.length < 2;
    listen(this.area("rows"), "focusin", (target) => this.entered(rowOf(target)));
    listen(this.area("rows"), "change", (target) => target.localName === "input" && this.settle(target));
    this.field("replace").onkeydown = ({ key, isComposing }) => {
      if (key === "Enter" && !isComposing) this.replaceAll();
    };
    if (!resumed) return this.open(0);
    delete kept[resumed.base];
    this.open(resumed.index);
    if (this.player && resumed.time) this.player.time = resumed.time;
    else if (this.rows[resumed.top]) this.scrollRows(this.rows[resumed.top], 0);
    find(this, `.download[href][data-ending="${resumed.ending}"]`)?.click();
  }

  /** @param {number} index */
  open(index) {
    this.chooser.selectedIndex = this.index = index;
    const { player: file, shows_picture, is_video } = this.document;
    this.player?.element.remove();
    this.player = file ? new CaptionPlayer(this.base + file, shows_picture, () => this.follow()) : undefined;
    this.area("stage").append(this.player?.element ?? "");
    this.dataset.player = this.player?.element.localName ?? "none";
    const offered = EXPORTS.filter(({ onVideo }) => is_video || !onVideo);
    one(this, ".downloads").replaceChildren(...offered.map((kind) => this.exportOf(kind)));
    this.place = -1;
    this.draw();
  }

  // A link to the file. One that is not made yet, or lacks the edits, is made first.
  /** @param {typeof EXPORTS[0]} kind */
  exportOf({ label, ending, onVideo = "", title = "" }) {
    const { name, files } = this.document;
    const file = files.find((file) => file.startsWith(name + ending));
    const link = document.createElement(file ? "a" : "button");
    Object.assign(link, { className: "download", textContent: label, title });
    if (file) Object.assign(link, { href: this.base + encodeURIComponent(file), download: file });
    link.dataset.ending = ending;
    link.onclick = (event) => {
      if (file && !this.isEdited) return;
      event.preventDefault();
      this.save(onVideo, ending);
    };
    return link;
  }

  draw() {
    const fragment = document.createDocumentFragment();
    this.rows = this.shown.map((cue) => {
      const row = /** @type {Row} */ (Object.assign(ROW.cloneNode(true), { cue }));
      const [start, end, text] = /** @type {HTMLCollectionOf<CueField>} */ (row.children);
      [start.value, end.value, text.value] = [Cues.showTime(cue.start), Cues.showTime(cue.end), cue.text];
      return fragment.appendChild(row);
    });
    this.area("rows").replaceChildren(fragment);
    this.player?.show(this.shown);
    this.changed();
  }

  search(wholeWords = this.field("whole").checked) {
    const phrase = this.field("find").value.trim();
    if (!phrase) return null;
    const pattern = Cues.pattern(phrase, wholeWords);
    return { pattern, ...Cues.find(this.shown, pattern) };
  }

  changed() {
    const found = this.search();
    this.rows.forEach((row, n) => {
      // The row being typed in stays, even once it no longer matches.
      if (!row.contains(document.activeElement)) row.hidden = found ? !found.places.has(n) : false;
      row.classList.toggle("chosen", n === this.place);
      const warning = Cues.warning(row.cue, this.shown[n + 1], this.document.fastest);
      if (row.title !== warning) row.title = warning;
    });
    const draft = JSON.stringify(this.cues);
    this.isEdited = draft !== this.saved;
    const chosen = this.shown[this.place];
    const usable = {
      split: chosen, drop: chosen, merge: chosen && this.shown[this.place + 1],
      replaceAll: found?.count, undo: this.history.length, save: this.isEdited,
    };
    for (const [action, can] of Object.entries(usable)) this.button(action).disabled = !can;
    this.area("count").textContent = this.summary(found?.count);
    this.follow();
    if (this.isEdited) kept[this.base] = draft;
    else delete kept[this.base];
  }

  /** @param {number} [found] */
  summary(found) {
    const warning = this.rows[this.place]?.title;
    if (found === undefined) return counted(this.shown.length, "caption") + (warning ? ` · ${warning}` : "");
    const inside = (this.search(false)?.count ?? 0) - found;
    return `${found} found` + (inside ? `, and ${inside} inside other words` : "");
  }

  follow() {
    const time = this.player?.time ?? -1;
    const row = this.rows.findLast(({ cue }) => cue.start <= time && time < cue.end);
    this.area("now").textContent = row?.cue.text ?? "";
    if (row === this.playing) return;
    this.playing?.removeAttribute("aria-current");
    this.playing = row;
    row?.setAttribute("aria-current", "true");
    // The table keeps up with the player, but never moves under someone who is working in it.
    const isInUse = this.area("sheet").contains(document.activeElement);
    if (row && !row.hidden && !isInUse) this.scrollRows(row, 1 / 3);
  }

  /** @param {Row} row @param {number} shareAbove */
  scrollRows(row, shareAbove) {
    this.area("rows").scrollTop = row.offsetTop - shareAbove * this.area("rows").clientHeight;
  }

  /** @param {Row | null} row */
  entered(row) {
    if (!row) return;
    this.place = this.shown.indexOf(row.cue);
    this.isTyping = false;
    if (this.player && row !== this.playing) this.player.time = row.cue.start;
    this.changed();
  }

  /** @param {HTMLElement} field */
  typed(field) {
    if (field === this.chooser) return this.open(this.chooser.selectedIndex);
    const cue = rowOf(field)?.cue;
    if (cue) {
      const { name, value: text } = /** @type {CueField} */ (field);
      const value = name === "text" ? text : Cues.readTime(text);
      field.ariaInvalid = String(Number.isNaN(value));
      if (Number.isNaN(value)) return;
      if (!this.isTyping) this.remember(); // all that is typed in one field is one step to undo
      this.isTyping = true;
      Object.assign(cue, { [name]: value });
      this.player?.update(cue);
    }
    this.changed();
  }

  /** A time that could not be read goes back to the last one that could. @param {HTMLElement} target */
  settle(target) {
    const field = /** @type {CueField} */ (target);
    field.value = Cues.showTime(Number(rowOf(field)?.cue[field.name]));
    field.ariaInvalid = "false";
  }

  remember() { this.history = [...this.history.slice(-UNDO_STEPS), JSON.stringify(this.cues)]; }

  undo() {
    this.cues = JSON.parse(this.history.pop() ?? this.saved);
    this.draw();
  }

  /**
   * Puts `cues` in place of `count` others, and the cursor in the last of them.
   * @param {number} at @param {number} count @param {Cue[]} cues
   */
  splice(at, count, ...cues) {
    this.remember();
    this.shown.splice(at, count, ...cues);
    this.place = -1;
    this.draw();
    if (cues.length) this.enter(at + cues.length - 1, "text");
  }

  /** @param {number} place @param {keyof Cue} name */
  enter(place, name) {
    this.rows[place].hidden = false;
    one(this.rows[place], `[name=${name}]`).focus();
  }

  split() {
    const row = this.rows[this.place];
    this.splice(this.place, 1, ...Cues.split(row.cue, one(row, "textarea").selectionStart));
  }

  merge() { this.splice(this.place, 2, Cues.merge(this.shown[this.place], this.shown[this.place + 1])); }
  add() { this.splice(this.place + 1, 0, Cues.between(this.shown[this.place], this.shown[this.place + 1])); }
  drop() { this.splice(this.place, 1); }

  replaceAll() {
    const found = this.search();
    if (!found?.count) return;
    this.remember();
    Cues.replace(this.shown, found.pattern, this.field("replace").value);
    this.field("find").value = this.field("replace").value = "";
    this.draw();
    this.area("count").textContent = `Replaced ${found.count} in ${counted(found.places.size, "caption")}`;
  }

  save(onVideo = "", ending = "") {
    const backwards = this.shown.findIndex(({ start, end }) => end <= start);
    if (backwards >= 0) return this.enter(backwards, "end");
    const { base, names, index } = this;
    const top = this.rows.findIndex((row) => row.offsetTop >= this.area("rows").scrollTop);
    handover = { base, names, index, ending, top, time: this.player?.element.currentTime };
    send(relay, this.cues.map((cues, n) => ({ cues, on_video: n === index ? onVideo : "" })));
  }
}

customElements.define("quartet-captions", CaptionEditor);
