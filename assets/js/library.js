// The library: a card for each project, with its versions inside.
import { all, closest, counted, define, listen, one, reveal } from "./dom.js";
import { morph } from "./morph.js";
import { clearRemarks, say } from "./remarks.js";
import { call, isConnected, on } from "./server.js";
import { openTab, tabNamed } from "./tab.js";

/**
 * @typedef {{key: string, tab: string, title: string, versions: string}} Card
 * @typedef {"open" | "rename" | "discard" | "unfold" | "older" | "more" | "restore" | "rerun" | "discardVersion"} Action
 */

const PAUSE = 400; // ms between two drawings, since a draft is saved at every few keys

class Library extends HTMLElement {
  #query = new URLSearchParams();
  #isDue = false;
  #isLoading = false;
  /** @type {Map<string, string>} */ #states = new Map();

  setUp() {
    for (const kind of ["connected", "project", "forgotten"]) on(kind, () => this.load());
    on("job", ({ id, project, state }) => {
      if (project && this.#states.get(id) !== state) this.#states.set(id, state), this.load();
    });
    on("opened", () => this.markOpen());
    listen(this, "input", (search) => {
      this.#query.set("words", /** @type {HTMLInputElement} */ (search).value);
      this.load();
    });
    listen(this, "click", async (button, { detail }) => {
      const action = /** @type {Action | undefined} */ (button.dataset.do);
      if (!action || detail > 1) return;
      clearRemarks(this);
      const card = /** @type {Card} */ ({ ...closest(button, ".card")?.dataset });
      try {
        await this[action](card, closest(button, ".versions li")?.dataset.key ?? "");
      } catch (error) {
        say(one(this, ".actions"), /** @type {Error} */ (error).message, "problem");
      }
      this.load();
    });
    if (isConnected()) this.load();
  }

  async load() {
    this.#isDue = true;
    if (this.#isLoading) return;
    for (this.#isLoading = true; this.#isDue; await new Promise((resolve) => setTimeout(resolve, PAUSE))) {
      this.#isDue = false;
      const reply = await call("GET", `page/library?${this.#query}`).catch(() => null);
      if (reply) morph(one(this, ".cards"), reply.html);
      this.markOpen();
    }
    this.#isLoading = false;
  }

  markOpen() {
    const open = all(document, "quartet-tab").map(({ dataset }) => dataset.project);
    for (const card of all(this, ".card")) card.ariaCurrent = open.includes(card.dataset.key) ? "true" : null;
  }

  /** With its draft as it was left. If that is already in view, the form goes back to the version shown. @param {Card} card */
  async open({ key, tab: name }) {
    const tab = tabNamed(name);
    const job = tab?.project.id === key && tab.checkVisibility() && tab.jobView.job;
    if (job) await tab.actions.run("restore", { job: job.id }, tab);
    reveal(job ? tab : await openTab(name, key));
  }

  /** @param {Card} card @param {string} job */
  restore(card, job) { return this.#onVersion("restore", card, job); }

  /** @param {Card} card @param {string} job */
  rerun(card, job) { return this.#onVersion("rerun", card, job); }

  /** @param {Card} card */
  async rename({ key, title }) {
    const name = prompt("Name", title);
    if (name !== null) await call("PATCH", `page/library/${key}`, { name });
  }

  /** What is open keeps its draft, until that is deleted too. @param {Card} card */
  async discard({ key, tab, title, versions }) {
    const [count, isOpen] = [Number(versions), tab && tabNamed(tab)?.project.id === key];
    const question = isOpen && count
      ? `Delete ${counted(count, "version")} of “${title}”? What is in the form stays, as a draft.`
      : `Delete “${title}”${count ? `, with ${counted(count, "version")}` : ""}?`;
    if (!confirm(question)) return;
    if (isOpen && !count) await tabNamed(tab)?.open("new");
    await call("DELETE", `page/library/${key}${isOpen && count ? "?versions" : ""}`);
    one(this, "input").focus({ preventScroll: true }); // the button that had the focus is going
  }

  /** @param {Card} _ @param {string} job */
  async discardVersion(_, job) {
    if (confirm("Delete this version and its files?")) await call("DELETE", `page/jobs/${job}`);
  }

  /** @param {Card} card */
  unfold({ key }) {
    if (this.#query.has("unfolded", key)) this.#query.delete("unfolded", key);
    else this.#query.append("unfolded", key);
  }

  /** @param {Card} card */
  older({ key }) { this.#query.append("unfolded", key); }

  more() { this.#query.append("more", ""); }

  /** @param {string} action @param {Card} card @param {string} job */
  async #onVersion(action, { key, tab: name }, job) {
    const tab = await openTab(name, key);
    await tab.actions.run(action, { job }, tab);
    reveal(tab);
  }
}

define("quartet-library", Library);
