// Keeps a tab's open project in step with the server. Its calls go one at a time, so each sees the last one's draft.
import { Draft } from "./draft.js";
import { call, outlivesPage, Refusal } from "./server.js";

/**
 * @import { Fields } from "./draft.js"
 * @typedef {{id: string, project: string, tab: string, state: string, hasEnded: boolean, seconds: number,
 *   words: string, status: string, resultKey: string}} Job
 * @typedef {{title: string, isEdited: boolean, parts: Record<string, string>, suggested: Fields,
 *   controls: Record<string, import("./controls.js").Control>}} Drawn
 * @typedef {{job: Job | null, result: Record<string, string>}} Outcome
 * @typedef {{changes: Fields, unless_changed: string[], opens: [string, string] | null, question: string,
 *   note: string, then: string, sound: string, picture: string}} Reply
 *
 * @typedef {object} View
 * @property {() => void} showDraft
 * @property {(drawn: Drawn) => void} showParts only ever for the draft as it stands
 * @property {(outcome: Outcome) => void} showOutcome
 * @property {(problem: string) => void} showSaving
 * @property {() => void} showClash
 */

const SAVE_DELAY = 300; // ms

export class OpenProject {
  id = "";
  draft = new Draft();
  #revision = 0;
  #timer = 0;
  #calls = 0;
  /** @type {Promise<unknown>} */ #last = Promise.resolve();
  /** @type {Set<string>} */ #due = new Set();

  /** @param {string} tab @param {View} view */
  constructor(tab, view) {
    this.tab = tab;
    this.view = view;
  }

  get path() { return `page/${this.tab}/${this.id}`; }

  /** To be called after each edit of the draft. */
  edited() {
    this.#timer ||= setTimeout(() => this.save(), SAVE_DELAY);
    this.view.showDraft();
  }

  save() { return this.#once("save", () => this.#save()); }

  /** @param {number | null} [revision] if that is all that has changed */
  refresh(revision = null) {
    if (revision !== null) return this.#inTurn(async () => (revision > this.#revision ? this.#refresh() : null)).catch(() => {});
    return this.#once("refresh", () => this.#refresh());
  }

  refreshOutcome() {
    return this.#once("outcome", async () => {
      const outcome = await call("GET", `${this.path}/result`);
      // An end changes the parts too, and a download may be waiting for one of them.
      return outcome.job?.hasEnded ? this.#refresh() : this.view.showOutcome(outcome);
    });
  }

  /** @param {string} id also "new" or "last" */
  open(id) { return this.#inTurn(() => this.#open(id)); }

  /** What is unsaved is dropped. */
  forget() {
    this.draft = new Draft();
    return this.open("new");
  }

  /**
   * Saves first. An aside may take minutes, so other calls go on meanwhile.
   * @param {string} action @param {object} press @param {AbortSignal} [aside]
   */
  async act(action, press, aside) {
    let seen = this.draft.fields;
    /** @returns {Promise<Reply>} */
    const post = () => call("POST", `${this.path}/actions/${action}`, { ...press, revision: aside ? null : this.#revision }, aside);
    const reply = await this.#inTurn(async () => {
      await this.#save();
      seen = this.draft.saved;
      if (aside) return null;
      const reply = await post();
      if (reply.opens?.[0] === this.tab) await this.#refresh(reply.opens[1]);
      return reply;
    });
    return { seen, reply: reply ?? (await post()) };
  }

  /** As the page closes. Tells whether all that was typed is sure to arrive. */
  leave() {
    if (this.draft.isSaved) return true;
    const isSure = !this.#calls && outlivesPage(this.draft.unsaved);
    if (this.#calls) this.save();
    else this.#last = this.#counted(this.#save()).catch(() => {});
    return isSure;
  }

  async #save() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    while (!this.draft.isSaved) {
      const { draft } = this;
      const changes = draft.unsaved;
      try {
        const drawn = await call("PATCH", this.path, { revision: this.#revision, changes });
        draft.confirm(changes);
        this.#revision = drawn.revision;
        if (draft.isSaved) this.view.showParts(drawn);
        return this.view.showSaving("");
      } catch (error) {
        if (!(error instanceof Refusal && error.status === 409)) throw error;
        await this.#refresh();
      }
    }
  }

  /** With another id, the draft has moved there, and what is being typed follows it. */
  async #refresh(id = this.id) {
    if (!id) return;
    const state = await call("GET", `page/${this.tab}/${id}`);
    if (this.draft.merge(state.fields)) return this.#show(state);
    const changes = this.draft.fields;
    const copy = await call("POST", `${this.path}/copy`, { changes });
    this.draft.confirm(changes);
    await this.#refresh(copy.id);
    this.view.showClash();
  }

  /** @param {string} id */
  async #open(id) {
    await this.#save();
    const state = await call("GET", `page/${this.tab}/${id}?opens`);
    while (!this.draft.isSaved) await this.#save();
    this.draft = new Draft(state.fields);
    this.#show(state);
  }

  /** @param {Drawn & Outcome & {id: string, revision: number}} state */
  #show(state) {
    [this.id, this.#revision] = [state.id, state.revision];
    this.view.showDraft();
    if (this.draft.isSaved) this.view.showParts(state);
    else this.edited();
    this.view.showOutcome(state);
  }

  /** For what nobody waits on. One that is already in line will do. @param {string} name @param {() => Promise<unknown>} step */
  async #once(name, step) {
    if (this.#due.has(name)) return;
    this.#due.add(name);
    await this.#inTurn(() => (this.#due.delete(name), step())).catch((error) => this.view.showSaving(error.message));
  }

  /** @template T @param {() => Promise<T>} step */
  #inTurn(step) {
    const done = this.#counted(this.#last.then(step));
    this.#last = done.catch(() => {});
    return done;
  }

  /** @template T @param {Promise<T>} step */
  #counted(step) {
    this.#calls += 1;
    return step.finally(() => (this.#calls -= 1));
  }
}
