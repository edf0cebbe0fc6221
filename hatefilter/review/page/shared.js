"use strict";
// Whatever came from a comment reaches the page as text, never as markup.
const SCALE = 10000;
const $ = (selector, root = document) => root.querySelector(selector);
const content = JSON.parse($("#content").textContent);
const numbers = new Intl.NumberFormat("en");
const count = (number) => numbers.format(number);
const score = (points) => (points / SCALE).toFixed(4);
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);
const isRule = (row) => row.reason?.startsWith("rule:");
const textOf = (row) => row.parts.join("");

function element(tag, text = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function say(selector, ...sentences) {
  const text = sentences.filter(Boolean).join(" ");
  // Rewriting a live region would have a screen reader say it again.
  if ($(selector).textContent !== text) $(selector).textContent = text;
  $(selector).hidden = !text;
}
