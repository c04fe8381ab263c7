// The microphone's recordings exist only in this tab, so each is offered until it has been saved.

import { $, element, save } from "./page.js";

let count = 0;

export function keep(file, seconds) {
  const [row, number] = [element("li", "", { className: "row" }), ++count];
  const onclick = () => {
    save(file, file.name.replace(".", number > 1 ? ` ${number}.` : "."));
    row.remove();
  };
  const discard = () => confirm(`Discard recording ${number}?`) && row.remove();
  row.append(
    element("span", `Recording ${number}, ${seconds.toFixed(1)} s`, { className: "name" }),
    element("button", "Save", { onclick }),
    element("button", "×", { ariaLabel: `Discard recording ${number}`, onclick: discard }),
  );
  $("recordings").append(row);
}

addEventListener("beforeunload", (event) => {
  if ($("recordings").firstChild || $("microphone").ariaPressed === "true") event.preventDefault();
});
