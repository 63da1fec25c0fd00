// The narrated clip's storyboard. Its cards are the JSON value of a gr.HTML whose own template is empty,
// so that Gradio never redraws a field while someone types in it.
import { actions, motions, states, typed } from "./cards.js";
import { closest, listen, one } from "./dom.js";

/** @import { Card, Field } from "./cards.js" */

const CARD = `
  <button class="shot-photo" data-do="pick"><img alt=""><span>Add a photo</span></button>
  <div class="shot-fields">
    <textarea name="words" rows="2" dir="auto" placeholder="No words: it shares the line before"></textarea>
    <input name="prompt" type="text" dir="auto">
    <div class="shot-tools">
      <select name="motion"></select>
      <select name="fit"><option value="crop">Crop</option><option value="pad">Pad</option></select>
      <button data-do="retake" title="Generate this shot differently">New take</button>
      <button data-do="dropPhoto" title="Use a prompt instead">Remove photo</button>
      <button data-do="raise" aria-label="Move up" title="Move up">↑</button>
      <button data-do="remove" aria-label="Remove this shot" title="Remove this shot">✕</button>
    </div>
  </div>`;
const FOOT = `<p><button data-do="add">Add a shot</button><button data-do="clear">Start over</button></p>`;
const LABELS = { words: "Words", prompt: "Prompt", motion: "Motion", fit: "Fit" };

/** @param {import("./dom.js").Component & {props: {moves: string[], animates: boolean}}} component */
export function connect({ element, props, trigger, watch }) {
  const board = Object.assign(document.createElement("div"), { className: "storyboard" });
  element.after(board);
  /** @type {Card[]} */ let cards = [];
  let saved = "";

  function draw() {
    const list = document.createElement("ol");
    list.append(...cards.map(drawCard));
    board.replaceChildren(list);
    board.insertAdjacentHTML("beforeend", FOOT);
  }

  /** @param {Card} card @param {number} index */
  function drawCard(card, index) {
    const item = Object.assign(document.createElement("li"), { className: "shot", innerHTML: CARD });
    item.dataset.index = String(index);
    const options = motions(props.moves, props.animates).map((option) => new Option(...option));
    one(item, "[name=motion]").append(...options);
    for (const [name, label] of /** @type {[Field, string][]} */ (Object.entries(LABELS))) {
      const shown = { value: card[name] ?? "", ariaLabel: `${label} of shot ${index + 1}` };
      Object.assign(one(item, `[name=${name}]`), shown);
    }
    one(item, "[data-do=pick]").ariaLabel = `Photo of shot ${index + 1}`;
    if (card.photo) one(item, "img").src = card.thumbnail ?? "";
    if (card.take) one(item, "[data-do=retake]").textContent = `Take ${card.take + 1}`;
    if (!index) one(item, "textarea").placeholder = "What is said over this shot";
    one(item, "input").placeholder = card.photo ? "How it moves (optional)" : "Or describe what to show";
    describe(item, card);
    return item;
  }

  /** @param {HTMLElement} item @param {Card} card */
  function describe({ classList }, card) {
    for (const [name, holds] of Object.entries(states(card, props.animates))) classList.toggle(name, holds);
  }

  function save() {
    props.value = saved = JSON.stringify(cards);
    trigger("input");
  }

  function load() {
    if (props.value === saved) return;
    cards = JSON.parse((saved = props.value));
    draw();
  }

  listen(board, "input", (target) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    const item = /** @type {HTMLElement} */ (target.closest(".shot"));
    const index = Number(item.dataset.index);
    cards[index] = typed(cards[index], name, value);
    describe(item, cards[index]);
    save();
  });
  listen(board, "click", (target) => {
    const action = closest(target, "[data-do]")?.dataset.do;
    if (!action || (action === "clear" && !confirm("Remove every shot?"))) return;
    cards = actions[action](cards, Number(closest(target, ".shot")?.dataset.index));
    if (action === "pick") one(document, ".for-clip input:has(+ .clip-picker)").click();
    save();
    draw();
  });
  watch("value", load);
  load();
}

listen(document, "click", (target) => {
  const [result, still] = [closest(target, ".clip-result"), closest(target, "[data-seek]")];
  if (!result || !still) return;
  const player = one(result, "video");
  player.currentTime = Number(still.dataset.seek);
  player.play();
});
