import assert from "node:assert/strict";
import { test } from "node:test";
import { actions, motions, states, typed } from "../../assets/js/cards.js";

const BLANK = { words: "", prompt: "", motion: null, fit: "crop", take: 0, photo: "" };
const card = (fields) => Object.freeze({ ...BLANK, ...fields });
const [A, B, C] = ["a", "b", "c"].map((words) => card({ words }));
const CARDS = Object.freeze([A, B, C]);

test("cards are added, removed, raised and cleared", () => {
  assert.deepEqual(actions.add(CARDS), [A, B, C, BLANK]);
  assert.deepEqual(actions.remove(CARDS, 1), [A, C]);
  assert.deepEqual(actions.raise(CARDS, 1), [B, A, C]);
  assert.deepEqual(actions.raise(CARDS, 2), [A, C, B]);
  assert.deepEqual(actions.clear(CARDS), []);
});

test("a retake counts up on its own card", () => {
  assert.deepEqual(actions.retake(actions.retake(CARDS, 1), 1), [A, { ...B, take: 2 }, C]);
});

test("a dropped photo takes its thumbnail along and leaves the words", () => {
  const cards = [A, card({ words: "b", photo: "key", thumbnail: "data:," })];
  assert.deepEqual(actions.dropPhoto(cards, 1), [A, { ...B, thumbnail: "" }]);
});

test("only the card last picked waits for a photo", () => {
  const cards = actions.pick(actions.pick(CARDS, 0), 2);
  assert.deepEqual(cards.map(({ picking }) => picking), [false, false, true]);
});

test("typing mends half of an emoji, and the automatic motion is null", () => {
  assert.deepEqual(typed(A, "prompt", "😀 \ud83d"), { ...A, prompt: "😀 \ufffd" });
  assert.deepEqual(typed(A, "words", ""), BLANK);
  assert.equal(typed(A, "motion", "pan left").motion, "pan left");
  assert.equal(typed(card({ motion: "pan left" }), "motion", "").motion, null);
});

test("a shot is generated if it has no photo, or if a model animates its photo", () => {
  const holding = (fields, animates) =>
    Object.entries(states(card(fields), animates)).filter(([, holds]) => holds).map(([name]) => name);
  assert.deepEqual(holding({ words: " \n" }, false), ["generated"]);
  assert.deepEqual(holding({ photo: "key" }, true), ["has-photo", "generated"]);
  assert.deepEqual(holding({ photo: "key", motion: "pan left" }, true), ["has-photo"]);
  assert.deepEqual(holding({ photo: "key", words: "a" }, false), ["has-photo", "has-words"]);
  assert.deepEqual(holding({ fit: "pad" }, true), ["generated", "padded"]);
});

test("the first motion is the best that the machine can do", () => {
  assert.deepEqual(motions(["pan left"], true), [["Animate with AI", ""], ["Pan left", "pan left"]]);
  assert.deepEqual(motions([], false), [["Auto zoom", ""]]);
});
