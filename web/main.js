import { find, tell } from "./controls.js";
import { Memory } from "./memory.js";
import { complain } from "./source.js";
import { showStage } from "./stage.js";

/** @type {{openSource: () => Promise<import("./source.js").Source>}} */
const { openSource } = document.querySelector("#exported")
  ? await import("./exported.js")
  : await import("./server.js");
const source = await openSource().catch((error) => {
  complain(error);
  throw error;
});
const { file } = source;
const sources = file.stage ? `${file.stage.directions.length} lights` : file.projector.join("×");
document.title = file.name ? `${file.name} · lumat` : "lumat";
document.body.classList.toggle("exported", !source.program);
Object.assign(find(HTMLElement, "#credit"), { textContent: file.credit, hidden: !file.credit });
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
if (!source.program) memory.useAddress();
if (file.stage) showStage(source, file.stage, memory);
else (await import("./projector.js")).showProjector(file, memory);
