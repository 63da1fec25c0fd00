// Typed ways to the page's elements, and to the Gradio components around them.

/**
 * @typedef {object} Component What a gr.HTML gives its js_on_load.
 * @property {HTMLElement} element
 * @property {{value: string}} props
 * @property {(event: string, data?: object) => void} trigger
 * @property {(prop: string, onChange: () => void) => void} watch
 */

/**
 * The element that a selector finds, going by its last tag name.
 * @template {string} S
 * @typedef {S extends `${string} ${infer Last}` ? Found<Last>
 *   : S extends `${infer Tag}[${string}` ? Found<Tag>
 *   : S extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[S] : HTMLElement} Found
 */

/** @template {string} S @param {ParentNode} root @param {S} selector */
export const find = (root, selector) => /** @type {Found<S> | null} */ (root.querySelector(selector));

/** For what our own markup always has. @template {string} S @param {ParentNode} root @param {S} selector */
export const one = (root, selector) => /** @type {Found<S>} */ (root.querySelector(selector));

/** @template {string} S @param {ParentNode} root @param {S} selector */
export const all = (root, selector) => /** @type {Found<S>[]} */ ([...root.querySelectorAll(selector)]);

/** @template {string} S @param {Element} element @param {S} selector */
export const closest = (element, selector) => /** @type {Found<S> | null} */ (element.closest(selector));

/**
 * Hears the events of the elements inside `root`, which outlives their redrawing.
 * @template {keyof HTMLElementEventMap} K
 * @param {EventTarget} root @param {K} type
 * @param {(target: HTMLElement, event: HTMLElementEventMap[K]) => unknown} handle
 */
export function listen(root, type, handle) {
  root.addEventListener(type, (/** @type {any} */ event) => {
    if (event.target instanceof Element) handle(event.target, event);
  });
}

/** Hands data to the server as an unseen component's value. @param {Component} relay @param {object} data */
export function send({ props, trigger }, data) {
  props.value = JSON.stringify(data);
  trigger("submit");
}
