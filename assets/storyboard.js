// The narrated clip's storyboard. Its cards are the JSON value of a gr.HTML whose own template is empty,
// so that Gradio never redraws a field while someone types in it.
function quartetStoryboard({ element, props, trigger, watch }) {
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
  const LABELS = { words: "Words", prompt: "Prompt", motion: "Motion", fit: "Fit" };
  const MOTIONS = [
    ...(props.animates ? [["Animate with AI", ""]] : [["Auto zoom", ""]]),
    ...props.moves.map((move) => [move[0].toUpperCase() + move.slice(1), move]),
  ];

  const board = Object.assign(document.createElement("div"), { className: "storyboard" });
  element.after(board);
  let cards = [];
  let saved;

  const actions = {
    add: () => cards.push({ words: "", prompt: "", motion: null, fit: "crop", take: 0, photo: "" }),
    clear: () => confirm("Remove every shot?") && (cards = []),
    remove: (index) => cards.splice(index, 1),
    raise: (index) => cards.splice(index - 1, 0, ...cards.splice(index, 1)),
    retake: (index) => cards[index].take++,
    dropPhoto: (index) => Object.assign(cards[index], { photo: "", thumbnail: "" }),
    pick(index) {
      cards.forEach((card, other) => (card.picking = other === index));
      element.closest(".for-clip").querySelector("input:has(+ .clip-picker)").click();
    },
  };

  function draw() {
    const list = document.createElement("ol");
    list.append(...cards.map(drawCard));
    board.replaceChildren(list);
    board.insertAdjacentHTML("beforeend", `<p><button data-do="add">Add a shot</button><button data-do="clear">Start over</button></p>`);
  }

  function drawCard(card, index) {
    const item = Object.assign(document.createElement("li"), { className: "shot", innerHTML: CARD });
    item.dataset.index = index;
    item.querySelector("[name=motion]").append(...MOTIONS.map((option) => new Option(...option)));
    for (const field of item.querySelectorAll("[name]")) {
      field.value = card[field.name] ?? "";
      field.ariaLabel = `${LABELS[field.name]} of shot ${index + 1}`;
    }
    item.querySelector("[data-do=pick]").ariaLabel = `Photo of shot ${index + 1}`;
    if (card.photo) item.querySelector("img").src = card.thumbnail;
    if (card.take) item.querySelector("[data-do=retake]").textContent = `Take ${card.take + 1}`;
    if (!index) item.querySelector("[name=words]").placeholder = "What is said over this shot";
    item.querySelector("[name=prompt]").placeholder = card.photo ? "How it moves (optional)" : "Or describe what to show";
    describe(item, card);
    return item;
  }

  // The style sheet shows only the controls that apply.
  function describe(item, card) {
    const isGenerated = !card.photo || (props.animates && !card.motion);
    const states = { "has-photo": card.photo, "has-words": card.words.trim(), generated: isGenerated, padded: card.fit === "pad" };
    for (const [name, holds] of Object.entries(states)) item.classList.toggle(name, Boolean(holds));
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

  board.oninput = ({ target }) => {
    const item = target.closest(".shot");
    const card = cards[item.dataset.index];
    card[target.name] = target.name === "motion" ? target.value || null : target.value.toWellFormed();
    describe(item, card);
    save();
  };
  board.onclick = ({ target }) => {
    const button = target.closest("[data-do]");
    if (!button) return;
    actions[button.dataset.do](Number(button.closest(".shot")?.dataset.index));
    save();
    draw();
  };
  watch("value", load);
  load();
}

document.addEventListener("click", ({ target }) => {
  const still = target.closest?.(".clip-result [data-seek]");
  if (!still) return;
  const player = still.closest(".clip-result").querySelector("video");
  player.currentTime = Number(still.dataset.seek);
  player.play();
});
