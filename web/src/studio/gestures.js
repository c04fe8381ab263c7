// A button for each gesture, and a box that finds them by name or by meaning.

import { $, element, spoken } from "./page.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function offerGestures(gestures, press) {
  const list = $("gestures");
  const entries = gestures.map(({ name, meaning, description }) => {
    const button = element("button", spoken(name), { title: description });
    button.onclick = () => press(name);
    button.onpointerenter = () => ($("meaning").textContent = meaning);
    button.onfocus = () => {
      button.onpointerenter();
      makeTabStop(button);
    };
    return { button, texts: [spoken(name), meaning, description].map(wordsOf) };
  });

  // The whole list is one stop for Tab, and the arrows move within it.
  function makeTabStop(chosen) {
    for (const { button } of entries) button.tabIndex = button === chosen ? 0 : -1;
  }
  list.onkeydown = (event) => {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    const buttons = [...list.children];
    buttons.at((buttons.indexOf(event.target) + STEPS[event.key]) % buttons.length).focus();
  };

  function find() {
    const sought = wordsOf($("search").value);
    const has = (words) => sought.every((start) => words.some((word) => word.startsWith(start)));
    // Those with the name come first, then those with the meaning, then those with the look.
    const ranks = [0, 1, 2].flatMap((rank) => entries.filter(({ texts }) => has(texts[rank])));
    list.replaceChildren(...new Set(ranks.map(({ button }) => button)));
    makeTabStop(list.firstChild);
    $("meaning").textContent = ranks.length ? "" : "No gesture has that name or meaning.";
  }
  $("search").oninput = find;
  $("search").onkeydown = ({ key }) => key === "Enter" && list.firstChild?.click();
  find();
}

function wordsOf(text) {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}
