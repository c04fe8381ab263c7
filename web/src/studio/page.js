// Small things that every part of the studio needs.

export const $ = (id) => document.getElementById(id);

/** Text is only ever set as text, so a file's or a gesture's name cannot become markup. */
export function element(tag, textContent, properties) {
  return Object.assign(document.createElement(tag), { textContent }, properties);
}

/** Cheap enough for every frame: the page is laid out again only if the text is new. */
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export const spoken = (name) => name.replaceAll("_", " ");

/** Show one line over the stage, or with no text take it away. */
export function tell(text) {
  $("notice").hidden = !text;
  $("message").textContent = text ?? "";
}

/** The action as an event's handler: it clears the last message, and shows its own failure. */
export function reporting(action) {
  return async (...given) => {
    if ($("reconnect").hidden) tell();
    try {
      await action(...given);
    } catch ({ message }) {
      tell(message);
    }
  };
}

export function sentence(reason) {
  return reason.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
}

/** Have the browser keep a Blob as a file of that name. */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", "", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // Safari reads it late
}

/** Call `take` with each file that is picked after a press of the button. */
export function onPick(button, input, take) {
  button.onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // or the same file could not be picked twice
    if (file) take(file);
  };
}

/** Call `take` with the files that are dropped anywhere on the page. */
export function onDrop(take) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    event.preventDefault();
    $("drop").hidden = !hasFiles(event);
  });
  addEventListener("dragleave", (event) => ($("drop").hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    event.preventDefault();
    $("drop").hidden = true;
    if (hasFiles(event)) take([...event.dataTransfer.files]);
  });
}
