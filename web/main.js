import { find, tell } from "./controls.js";
import { Memory } from "./memory.js";
import { showProjector } from "./projector.js";
import { ask } from "./server.js";
import { showStage } from "./stage.js";

/** @type {import("./server.js").OpenFile} */
const file = await (await ask("file")).json();
const sources = file.stage ? `${file.stage.directions.length} lights` : file.projector.join("×");
document.title = `${file.name} · lumat`;
find(HTMLElement, "#file-name").textContent = file.name;
find(HTMLElement, "#file-facts").textContent = `${file.camera.join("×")} from ${sources}`;
find(HTMLElement, "#message").onclick = () => tell("");

// What the browser rig had to say, if it has just led here.
tell(sessionStorage.getItem("warnings") ?? "");
sessionStorage.removeItem("warnings");

// A browser would leave the page to open a dropped file.
for (const type of ["dragover", "dragleave", "drop"])
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
  });

const memory = new Memory(file);
if (file.stage) showStage(file, file.stage, memory);
else showProjector(file, memory);
