// The caption editor: a player beside a table of cues. It edits a job's documents in the browser;
// saving hands them to the server, which makes a new job of them and so a new editor.
(() => {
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

  const ROW = document.createElement("template");
  ROW.innerHTML = `<div class="cue" role="listitem">
    <input type="text" name="start" aria-label="Start" inputmode="decimal">
    <input type="text" name="end" aria-label="End" inputmode="decimal">
    <textarea name="text" aria-label="Caption" rows="2" dir="auto"></textarea>
  </div>`;

  // `ending` tells each one's file among a job's results.
  const EXPORTS = [
    ...["srt", "vtt", "txt", "json"].map((suffix) => ({ label: suffix.toUpperCase(), ending: `.${suffix}` })),
    { label: "Video with a soft track", ending: ".captioned.", onVideo: "soft", title: "Quick, and viewers can switch the captions off" },
    { label: "Video with captions burned in", ending: ".burned.", onVideo: "burned", title: "Slower, and they show everywhere" },
  ];
  const UNDO_STEPS = 100;
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

  // What one editor leaves for the next after a save: where the person was, and what they asked for.
  let handover = {};

  class CaptionEditor extends HTMLElement {
    static observedAttributes = ["base"];

    async attributeChangedCallback() {
      await null; // until the other attributes are set
      if (!this.isConnected) return;
      const base = (this.base = this.getAttribute("base"));
      const documents = await (await fetch(base + this.getAttribute("src"))).json();
      if (base !== this.base) return;
      this.documents = documents;
      this.saved = JSON.stringify(documents.map(({ transcript }) => transcript.segments), ["start", "end", "text"]);
      this.cues = JSON.parse(quartetKept[base] ?? this.saved); // unsaved edits outlast a reload
      this.history = [];
      this.build();
    }

    part(name) { return this.querySelector(`.captions-${name}`); }
    field(name) { return this.querySelector(`[name=${name}]`); }
    button(action) { return this.querySelector(`[data-do=${action}]`); }
    get document() { return this.documents[this.index]; }
    get names() { return this.documents.map(({ name }) => name).join("/"); }
    get shown() { return this.cues[this.index]; }
    get rows() { return this.part("rows").children; }

    build() {
      const resumed = handover.names === this.names && handover.base !== this.base ? handover : {};
      handover = {};
      delete quartetKept[resumed.base];
      this.innerHTML = EDITOR;
      this.part("which").append(...this.documents.map(({ name }) => new Option(name)));
      this.part("which").hidden = this.documents.length < 2;
      this.onclick = ({ target }) => target.dataset.do && this[target.dataset.do]();
      this.oninput = ({ target }) => this.typed(target);
      this.part("rows").addEventListener("focusin", ({ target }) => this.entered(target.closest(".cue")));
      this.part("rows").onchange = ({ target }) => target.localName === "input" && this.settle(target);
      this.field("replace").onkeydown = ({ key, isComposing }) => key === "Enter" && !isComposing && this.replaceAll();
      this.open(resumed.index ?? 0);
      if (this.player && resumed.time) this.player.time = resumed.time;
      else if (this.rows[resumed.top]) this.scrollRows(this.rows[resumed.top], 0);
      this.querySelector(`.download[href][data-ending="${resumed.ending}"]`)?.click();
    }

    open(index) {
      this.part("which").selectedIndex = this.index = index;
      const { player, shows_picture, is_video } = this.document;
      this.player?.element.remove();
      this.player = player && new QuartetCaptionPlayer(this.base + player, shows_picture, () => this.follow());
      this.part("stage").append(this.player?.element ?? "");
      this.dataset.player = this.player?.element.localName ?? "none";
      const offered = EXPORTS.filter(({ onVideo }) => is_video || !onVideo);
      this.querySelector(".downloads").replaceChildren(...offered.map((kind) => this.exportOf(kind)));
      this.place = -1; // of the cue that the tools act on
      this.draw();
    }

    // A link to the file. One that is not made yet, or lacks the edits, is made first.
    exportOf({ label, ending, onVideo = "", title = "" }) {
      const { name, files } = this.document;
      const file = files.find((file) => file.startsWith(name + ending));
      const link = Object.assign(document.createElement(file ? "a" : "button"), { className: "download", textContent: label, title });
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
      const rows = document.createDocumentFragment();
      for (const cue of this.shown) {
        const row = Object.assign(ROW.content.firstChild.cloneNode(true), { cue });
        const [start, end, text] = row.children;
        [start.value, end.value, text.value] = [quartetCues.showTime(cue.start), quartetCues.showTime(cue.end), cue.text];
        rows.append(row);
      }
      this.part("rows").replaceChildren(rows);
      this.player?.show(this.shown);
      this.changed();
    }

    search(wholeWords = this.field("whole").checked) {
      const phrase = this.field("find").value.trim();
      const pattern = phrase && quartetCues.pattern(phrase, wholeWords);
      return pattern && { pattern, ...quartetCues.find(this.shown, pattern) };
    }

    changed() {
      const found = this.search();
      [...this.rows].forEach((row, n) => {
        // The row being typed in stays, even once it no longer matches.
        if (!row.contains(document.activeElement)) row.toggleAttribute("hidden", Boolean(found) && !found.places.has(n));
        row.classList.toggle("chosen", n === this.place);
        const warning = quartetCues.warning(row.cue, this.shown[n + 1], this.document.fastest);
        if (row.title !== warning) row.title = warning;
      });
      const draft = JSON.stringify(this.cues);
      this.isEdited = draft !== this.saved;
      const usable = {
        split: this.shown[this.place], drop: this.shown[this.place], merge: this.place >= 0 && this.shown[this.place + 1],
        replaceAll: found?.count, undo: this.history.length, save: this.isEdited,
      };
      for (const [action, can] of Object.entries(usable)) this.button(action).disabled = !can;
      this.part("count").textContent = this.summary(found);
      this.follow();
      if (this.isEdited) quartetKept[this.base] = draft;
      else delete quartetKept[this.base];
    }

    summary(found) {
      if (!found) return [counted(this.shown.length, "caption"), this.rows[this.place]?.title].filter(Boolean).join(" · ");
      const inside = this.search(false).count - found.count;
      return `${found.count} found` + (inside ? `, and ${inside} inside other words` : "");
    }

    follow() {
      const time = this.player?.time ?? -1;
      const row = this.rows[this.shown.findLastIndex(({ start, end }) => start <= time && time < end)];
      this.part("now").textContent = row?.cue.text ?? "";
      if (row === this.playing) return;
      this.playing?.removeAttribute("aria-current");
      this.playing = row;
      row?.setAttribute("aria-current", "true");
      // The table keeps up with the player, but never moves under someone who is working in it.
      if (row && !row.hidden && !this.part("sheet").contains(document.activeElement)) this.scrollRows(row, 1 / 3);
    }

    scrollRows(row, shareAbove) { this.part("rows").scrollTop = row.offsetTop - shareAbove * this.part("rows").clientHeight; }

    entered(row) {
      if (!row) return;
      this.place = this.shown.indexOf(row.cue);
      this.isTyping = false;
      if (this.player && row !== this.playing) this.player.time = row.cue.start;
      this.changed();
    }

    typed(field) {
      if (field === this.part("which")) return this.open(field.selectedIndex);
      const cue = field.closest(".cue")?.cue;
      if (cue) {
        const value = field.name === "text" ? field.value : quartetCues.readTime(field.value);
        field.ariaInvalid = String(Number.isNaN(value));
        if (Number.isNaN(value)) return;
        if (!this.isTyping) this.remember(); // all that is typed in one field is one step to undo
        this.isTyping = true;
        cue[field.name] = value;
        this.player?.update(cue);
      }
      this.changed();
    }

    // A time that could not be read goes back to the last one that could.
    settle(field) {
      field.value = quartetCues.showTime(field.closest(".cue").cue[field.name]);
      field.ariaInvalid = "false";
    }

    remember() { this.history = [...this.history.slice(-UNDO_STEPS), JSON.stringify(this.cues)]; }

    undo() {
      this.cues = JSON.parse(this.history.pop());
      this.draw();
    }

    // Puts `cues` in place of `count` others, and the cursor in the last of them.
    splice(at, count, ...cues) {
      this.remember();
      this.shown.splice(at, count, ...cues);
      this.place = -1;
      this.draw();
      if (cues.length) this.enter(at + cues.length - 1, "text");
    }

    enter(place, name) {
      this.rows[place].hidden = false;
      this.rows[place].children[name].focus();
    }

    split() { this.splice(this.place, 1, ...quartetCues.split(this.shown[this.place], this.rows[this.place].children.text.selectionStart)); }
    merge() { this.splice(this.place, 2, quartetCues.merge(this.shown[this.place], this.shown[this.place + 1])); }
    add() { this.splice(this.place + 1, 0, quartetCues.between(this.shown[this.place], this.shown[this.place + 1])); }
    drop() { this.splice(this.place, 1); }

    replaceAll() {
      const found = this.search();
      if (!found?.count) return;
      this.remember();
      quartetCues.replace(this.shown, found.pattern, this.field("replace").value);
      this.field("find").value = this.field("replace").value = "";
      this.draw();
      this.part("count").textContent = `Replaced ${found.count} in ${counted(found.places.size, "caption")}`;
    }

    save(onVideo = "", ending = "") {
      const backwards = this.shown.findIndex(({ start, end }) => end <= start);
      if (backwards >= 0) return this.enter(backwards, "end");
      const { base, names, index } = this;
      const top = [...this.rows].findIndex((row) => row.offsetTop >= this.part("rows").scrollTop);
      handover = { base, names, index, ending, top, time: this.player?.element.currentTime };
      const detail = this.cues.map((cues, n) => ({ cues, on_video: n === index ? onVideo : "" }));
      document.dispatchEvent(new CustomEvent("quartet-save-captions", { detail }));
    }
  }

  customElements.define("quartet-captions", CaptionEditor);
})();
