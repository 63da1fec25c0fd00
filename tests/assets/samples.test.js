import assert from "node:assert/strict";
import { test } from "node:test";
import { RATE, Tail } from "../../assets/js/samples.js";

test("a second is a second at any rate, and keeps its level", () => {
  for (const rate of [8000, 44_100, 48_000]) {
    const tail = new Tail();
    for (let block = 0; block < 100; block += 1) tail.add(new Float32Array(rate / 100).fill(0.5), rate);
    assert.deepEqual([tail.fresh, new Set(tail.take())], [RATE, new Set([16383])]);
  }
});

test("what is settled is not sent again, nor more than the server takes", () => {
  const tail = new Tail();
  tail.add(new Float32Array(30 * RATE), RATE);
  assert.equal(tail.take().length, 25 * RATE);
  tail.settle(24);
  assert.equal(tail.take().length, RATE);
});
