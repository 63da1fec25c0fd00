import assert from "node:assert/strict";
import { test } from "node:test";
import { edits, gapBefore, labelOf, toggled } from "../../assets/js/takes.js";

test("a press pauses the preview, even between takes", () => {
  assert.equal(toggled("playing", 1, false), "paused");
  assert.equal(toggled("waiting", 1, true), "paused");
});

test("a press plays on a take that was cut short, and otherwise waits for the next", () => {
  assert.equal(toggled("paused", 1, false), "playing");
  assert.equal(toggled("paused", 1, true), "waiting");
  assert.equal(toggled("paused", 0, false), "waiting");
  assert.equal(toggled("idle", 2, false), "waiting");
});

test("the script's pause comes before every take but the first", () => {
  assert.deepEqual([0, 1].map((index) => gapBefore({ pause: 1.5 }, index)), [0, 1500]);
});

test("a take is labelled with its speaker, if it has one", () => {
  assert.equal(labelOf({ speaker: "Anna", text: "Hello." }), "Anna: Hello.");
  assert.equal(labelOf({ speaker: "", text: "Hello." }), "Hello.");
});

test("an edit holds the retaken line and every line that was typed in", () => {
  const lines = [
    { number: "1", text: "One.", typed: "One." },
    { number: "2", text: "Two.", typed: "Too." },
    { number: "3", text: "Three.", typed: "Three." },
  ];
  assert.deepEqual(edits(lines, "3"), { 2: "Too.", 3: "Three." });
  assert.deepEqual(edits(lines), { 2: "Too." });
});
