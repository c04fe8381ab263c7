// The energy slider and the list of styles, for a model that has them.

import { $, spoken } from "./page.js";

const PAUSE = 150; // milliseconds between changes, each of which has poses made again

export function offerManner({ energy, styles }, change) {
  $("manner").hidden = !energy && !styles.length;
  $("energy").parentElement.hidden = !energy;
  $("style").parentElement.hidden = !styles.length;
  $("style").replaceChildren(...styles.map((value) => new Option(spoken(value), value)));
  let waiting;
  $("manner").oninput = () => {
    $("energy-value").textContent = $("energy").valueAsNumber.toFixed(1);
    waiting ??= setTimeout(() => {
      waiting = undefined;
      change(manner());
    }, PAUSE);
  };
}

/** What is chosen now, as `connect`, `adjust` and the download take it. */
export function manner() {
  const style = $("style").value;
  return { energy: $("energy").valueAsNumber, ...(style && { style }) };
}
