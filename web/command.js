// Copies the command that writes a picture, and shows it until the user does something else.
import { find } from "./controls.js";
import { ask } from "./server.js";

/** @param {import("./source.js").Query} query A frame's. */
export async function copyCommand(query) {
  /** @type {{command: string, uploads: string[]}} */
  const { command, uploads } = await (await ask("command", query)).json();
  const outcome = await navigator.clipboard.writeText(command).then(
    () => "Copied.",
    () => "The browser keeps the clipboard to itself, so copy this yourself.",
  );
  const notes = uploads.map(
    (name) => `${name} came from this page and has no path, so put a file of that name there.`,
  );
  const advice = [outcome, "Run it in the folder where you ran lumat view.", ...notes];
  const panel = find(HTMLElement, "#command");
  find(HTMLElement, "p", panel).textContent = advice.join(" ");
  find(HTMLElement, "code", panel).textContent = command;
  panel.classList.toggle("incomplete", uploads.length > 0);
  panel.hidden = false;
  document.onpointerdown = document.oninput = ({ target }) => {
    if (!(target instanceof Node && panel.contains(target))) panel.hidden = true;
  };
}
