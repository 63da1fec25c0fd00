// The caption editor: a player beside a table of cues. It edits a job's documents in the browser;
// saving hands them to the server, which makes a new job of them and so a new editor.
(() => {
  const EDITOR = `
    <select class="captions-which" aria-label="Recording"></select>
    <div class="captions-desk">
      <div class="captions-stage"><p class="captions-now"><span></span></p></div>
      <div class="captions-sheet">
        <div class="captions-search">
          <input type="search" name="find" placeholder="Find" aria-label="Find">
          <input type="text" name="replace" placeholder="Replace with" aria-label="Replace with">
          <button data-do="replaceAll">Replace all</button>
        </div>
        <div class="captions-rows" role="list"></div>
        <p class="captions-count" role="status"></p>
      </div>
    </div>
    <div class="downloads"></div>
    <div class="captions-actions">
      <button data-do="save">Save edits</button>
      <button data-do="undo">Undo</button>
      <button data-do="addTrack" title="Players can switch it off; the video is not encoded again">Add as a soft track</button>
      <button data-do="burn">Burn into the video</button>
    </div>`;

  const ROW = document.createElement("template");
  ROW.innerHTML = `<div class="cue" role="listitem">
    <input type="text" name="start" aria-label="Start" inputmode="decimal">
    <input type="text" name="end" aria-label="End" inputmode="decimal">
    <textarea name="text" aria-label="Caption" rows="2" dir="auto"></textarea>
    <button data-do="split" aria-label="Split at the cursor" title="Split at the cursor">✂</button>
    <button data-do="deleteCue" aria-label="Delete this caption" title="Delete this caption">✕</button>
  </div>`;

  function showTime(seconds) {
    const text = new Date(Math.round(seconds * 1000)).toISOString().slice(14, 23);
    return seconds >= 3600 ? `${Math.floor(seconds / 3600)}:${text}` : text;
  }

  // Takes 75.5, 1:15.5 and 00:01:15,500. Anything else is NaN.
  function readTime(text) {
    if (!/^(\d+:){0,2}\d+([.,]\d*)?$/.test(text.trim())) return NaN;
    return text.replace(",", ".").split(":").reduce((total, part) => total * 60 + Number(part), 0);
  }

  // A phrase is found whatever its case, and across a line break.
  function patternFor(phrase) {
    return new RegExp(phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "gi");
  }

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
      this.saved = documents.map(({ transcript }) => transcript.segments.map(({ start, end, text }) => ({ start, end, text })));
      // Unsaved edits outlast a reload.
      this.cues = JSON.parse(sessionStorage.getItem(base)) ?? structuredClone(this.saved);
      this.history = [];
      this.build();
    }

    part(name) { return this.querySelector(`.captions-${name}`); }
    get document() { return this.documents[this.index]; }
    get shown() { return this.cues[this.index]; }
    get isEdited() { return JSON.stringify(this.cues) !== JSON.stringify(this.saved); }
    get phrase() { return this.querySelector("[name=find]").value.trim(); }

    build() {
      const resumed = handover.names === this.documents.map(({ name }) => name).join("/") ? handover : {};
      handover = {};
      this.innerHTML = EDITOR;
      this.part("which").append(...this.documents.map(({ name }) => new Option(name)));
      this.part("which").hidden = this.documents.length < 2;
      this.onclick = (event) => this.clicked(event);
      this.oninput = ({ target }) => this.typed(target);
      this.onchange = ({ target }) => target.matches(".cue input") && this.settle(target);
      this.open(resumed.index ?? 0);
      this.part("rows").scrollTop = resumed.scroll ?? 0;
      if (this.player) this.player.currentTime = resumed.time ?? 0;
      if (resumed.download) this.querySelector(`.download[href$="${resumed.download}"]`)?.click();
    }

    open(index) {
      this.part("which").selectedIndex = this.index = index;
      const { player, shows_picture, is_video, files } = this.document;
      this.player?.remove();
      this.player = player && Object.assign(document.createElement(shows_picture ? "video" : "audio"), {
        src: this.base + player, controls: true, playsInline: true, preload: "metadata",
      });
      for (const moved of ["timeupdate", "seeking"]) this.player?.addEventListener(moved, () => this.follow());
      this.part("stage").append(this.player ?? "");
      this.dataset.player = this.player?.localName ?? "none";
      this.querySelector(".downloads").replaceChildren(...files.map((name) => Object.assign(document.createElement("a"), {
        className: "download", href: this.base + encodeURIComponent(name), download: name, textContent: name,
      })));
      for (const action of ["addTrack", "burn"]) this.querySelector(`[data-do=${action}]`).hidden = !is_video;
      this.draw();
    }

    draw() {
      const rows = document.createDocumentFragment();
      for (const cue of this.shown) {
        const row = Object.assign(ROW.content.firstChild.cloneNode(true), { cue });
        const [start, end, text] = row.children;
        [start.value, end.value, text.value] = [showTime(cue.start), showTime(cue.end), cue.text];
        rows.append(row);
      }
      this.part("rows").replaceChildren(rows);
      this.changed();
    }

    changed() {
      const pattern = this.phrase && patternFor(this.phrase);
      let found = 0;
      [...this.part("rows").children].forEach((row, n) => {
        const matches = pattern ? (row.cue.text.match(pattern)?.length ?? 0) : 0;
        found += matches;
        if (!row.contains(document.activeElement)) row.toggleAttribute("hidden", Boolean(pattern) && !matches);
        const warning = this.warning(row.cue, this.shown[n + 1]);
        if (row.title !== warning) row.title = warning;
      });
      this.part("count").textContent = `${this.shown.length} captions` + (pattern ? `, ${found} found` : "");
      const isEdited = this.isEdited;
      this.querySelector("[data-do=save]").hidden = !isEdited;
      this.querySelector("[data-do=undo]").hidden = !this.history.length;
      if (isEdited) sessionStorage.setItem(this.base, JSON.stringify(this.cues));
      else sessionStorage.removeItem(this.base);
      this.follow();
    }

    warning(cue, next) {
      if (cue.end <= cue.start) return "Ends before it starts";
      if (next && next.start < cue.end) return "Overlaps the next caption";
      return cue.text.length > this.document.fastest * (cue.end - cue.start) ? "Too fast to read" : "";
    }

    follow() {
      const time = this.player ? this.player.currentTime + 0.002 : -1;
      const rows = this.part("rows");
      const row = rows.children[this.shown.findLastIndex(({ start, end }) => start <= time && time < end)];
      this.part("now").firstChild.textContent = row?.cue.text ?? "";
      if (row === this.current) return;
      this.current?.removeAttribute("aria-current");
      this.current = row;
      row?.setAttribute("aria-current", "true");
      if (row && !this.player.paused && !rows.contains(document.activeElement)) {
        rows.scrollTop = row.offsetTop - rows.clientHeight / 3;
      }
    }

    clicked(event) {
      const { target } = event;
      const row = target.closest(".cue");
      if (target.dataset.do) this[target.dataset.do](row);
      else if (row && this.player && row !== this.current) this.player.currentTime = row.cue.start;
      else if (target.matches(".download") && this.isEdited) {
        event.preventDefault();
        const onVideo = /\.burned\.mp4$/.test(target.download) ? "burned" : /\.captioned\.\w+$/.test(target.download) ? "soft" : "";
        this.send(onVideo, `.${target.download.split(".").pop()}`);
      }
    }

    typed(field) {
      if (field === this.part("which")) return this.open(field.selectedIndex);
      const cue = field.closest(".cue")?.cue;
      const value = field.name === "text" ? field.value : readTime(field.value);
      if (cue && !Number.isNaN(value)) cue[field.name] = value;
      if (cue) field.ariaInvalid = String(Number.isNaN(value));
      this.changed();
    }

    // A time that could not be read goes back to the last one that could.
    settle(field) {
      field.value = showTime(field.closest(".cue").cue[field.name]);
      field.ariaInvalid = "false";
    }

    edit(change) {
      this.history.push(structuredClone(this.cues));
      change(this.shown);
      this.draw();
    }

    undo() {
      this.cues = this.history.pop();
      this.draw();
    }

    deleteCue(row) { this.edit((cues) => cues.splice(cues.indexOf(row.cue), 1)); }

    split({ cue, children }) {
      const cursor = children.text.selectionStart;
      const middle = cue.text.length >> 1;
      const at = cursor > 0 && cursor < cue.text.length ? cursor : middle + Math.max(0, cue.text.slice(middle).search(/\s/));
      const time = Number((cue.start + ((cue.end - cue.start) * at) / (cue.text.length || 1)).toFixed(3));
      const halves = [
        { start: cue.start, end: time, text: cue.text.slice(0, at).trim() },
        { start: time, end: cue.end, text: cue.text.slice(at).trim() },
      ];
      this.edit((cues) => cues.splice(cues.indexOf(cue), 1, ...halves));
    }

    replaceAll() {
      if (!this.phrase) return;
      const [pattern, replacement] = [patternFor(this.phrase), this.querySelector("[name=replace]").value];
      // A line break inside the phrase is kept, so that the two lines do not become one long one.
      const put = (old) => (old.includes("\n") ? replacement.replace(/ |$/, "\n") : replacement);
      this.querySelector("[name=find]").value = "";
      this.edit((cues) => cues.forEach((cue) => (cue.text = cue.text.replace(pattern, put).replace("\n ", "\n"))));
    }

    save() { this.send(""); }
    addTrack() { this.send("soft"); }
    burn() { this.send("burned"); }

    send(onVideo, download) {
      const names = this.documents.map(({ name }) => name).join("/");
      handover = { names, download, index: this.index, scroll: this.part("rows").scrollTop, time: this.player?.currentTime };
      const detail = this.cues.map((cues, n) => ({ cues, on_video: n === this.index ? onVideo : "" }));
      document.dispatchEvent(new CustomEvent("quartet-save-captions", { detail }));
    }
  }

  customElements.define("quartet-captions", CaptionEditor);
})();
