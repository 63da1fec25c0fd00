// What the storyboard does to its list of cards. Nothing here touches the page.

/**
 * @typedef {{words: string, prompt: string, motion: string | null, fit: string, take: number,
 *   photo: string, thumbnail?: string, picking?: boolean}} Card
 * @typedef {"words" | "prompt" | "motion" | "fit"} Field
 */

/** By each button's `data-do`. @type {Record<string, (cards: Card[], index: number) => Card[]>} */
export const actions = {
  add: (cards) => [...cards, { words: "", prompt: "", motion: null, fit: "crop", take: 0, photo: "" }],
  clear: () => [],
  remove: (cards, index) => cards.toSpliced(index, 1),
  raise: (cards, index) => cards.toSpliced(index, 1).toSpliced(index - 1, 0, cards[index]),
  retake: (cards, index) => cards.with(index, { ...cards[index], take: cards[index].take + 1 }),
  dropPhoto: (cards, index) => cards.with(index, { ...cards[index], photo: "", thumbnail: "" }),
  pick: (cards, index) => cards.map((card, other) => ({ ...card, picking: other === index })),
};

/** The server cannot read half of an emoji. @param {Card} card @param {string} field @param {string} text */
export function typed(card, field, text) {
  return { ...card, [field]: field === "motion" ? text || null : text.toWellFormed() };
}

/** Classes, by which the style sheet shows only what applies. @param {Card} card @param {boolean} animates */
export function states(card, animates) {
  return {
    "has-photo": Boolean(card.photo),
    "has-words": Boolean(card.words.trim()),
    generated: !card.photo || (animates && !card.motion),
    padded: card.fit === "pad",
  };
}

/** Each choice's label and value. @param {string[]} moves @param {boolean} animates */
export function motions(moves, animates) {
  const named = moves.map((move) => [move[0].toUpperCase() + move.slice(1), move]);
  return [[animates ? "Animate with AI" : "Auto zoom", ""], ...named];
}
