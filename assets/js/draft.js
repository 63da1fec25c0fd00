// A tab's fields, their undo and redo, and what the server has yet to be told. Nothing here touches the page.

/** Values are never changed in place, so that a step to undo shares all that it did not change. @typedef {Record<string, any>} Fields */

const UNDO_STEPS = 200;
const TYPING_PAUSE = 1500; // ms, after which typing in one field is a new step

/** @param {unknown} one @param {unknown} other */
export const same = (one, other) => one === other || JSON.stringify(one, sorted) === JSON.stringify(other, sorted);

/** @param {string} _ @param {any} value */
const sorted = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value);

/** @param {Fields} fields @param {(name: string) => boolean} holds */
const only = (fields, holds) => Object.fromEntries(Object.entries(fields).filter(([name]) => holds(name)));

export class Draft {
  /** @type {Fields[]} */ #past = [];
  /** @type {Fields[]} */ #future = [];
  #typing = { place: "", at: 0 };

  /** @param {Fields} fields */
  constructor(fields = {}) {
    this.fields = this.saved = fields;
  }

  get unsaved() { return only(this.fields, (name) => this.fields[name] !== this.saved[name]); }
  get isSaved() { return !Object.keys(this.unsaved).length; }
  get canUndo() { return this.#past.length > 0; }
  get canRedo() { return this.#future.length > 0; }

  /** @param {Fields} changes @param {string} [place] where they are being typed */
  edit(changes, place = "", now = Date.now()) {
    const before = this.#apply(only(changes, (name) => changes[name] !== this.fields[name]));
    if (!Object.keys(before).length) return;
    const goesOn = place && place === this.#typing.place && now - this.#typing.at < TYPING_PAUSE;
    this.#past = [...this.#past.slice(-UNDO_STEPS, goesOn ? -1 : undefined), { ...before, ...(goesOn ? this.#past.at(-1) : {}) }];
    this.#future = [];
    this.#typing = { place, at: now };
  }

  undo() { this.#move(this.#past, this.#future); }
  redo() { this.#move(this.#future, this.#past); }

  /** @param {Fields} sent */
  confirm(sent) { this.saved = { ...this.saved, ...sent }; }

  /**
   * Takes in the server's fields, and keeps the unsaved edits. If both have changed a field, it does neither.
   * @param {Fields} theirs
   */
  merge(theirs) {
    const news = only(theirs, (name) => !same(theirs[name], this.saved[name]));
    const mine = this.unsaved;
    if (Object.keys(news).some((name) => name in mine && !same(mine[name], news[name]))) return false;
    this.fields = { ...this.fields, ...news };
    this.confirm(news);
    // Undoing must not take back what was done elsewhere.
    const touches = (/** @type {Fields} */ step) => Object.keys(step).some((name) => name in news);
    this.#past = this.#past.slice(this.#past.findLastIndex(touches) + 1);
    this.#future = this.#future.slice(this.#future.findLastIndex(touches) + 1);
    if (Object.keys(news).length) this.#typing.place = "";
    return true;
  }

  /** Returns the old values. @param {Fields} changes */
  #apply(changes) {
    const before = Object.fromEntries(Object.keys(changes).map((name) => [name, this.fields[name]]));
    this.fields = { ...this.fields, ...changes };
    return before;
  }

  /** @param {Fields[]} from @param {Fields[]} to */
  #move(from, to) {
    const step = from.pop();
    if (step) to.push(this.#apply(step));
    this.#typing.place = "";
  }
}
