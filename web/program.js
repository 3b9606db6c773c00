// The parts of a stage's page that need the program. An exported page has none of them.
export { copyCommand } from "./command.js";
export { FloorPlan } from "./plan.js";
export { save } from "./server.js";
export { Timeline } from "./timeline.js";
export { readLighting, saveLighting } from "./lighting_file.js";
export { Grading } from "./grading.js";
export { History } from "./history.js";
export { Painting } from "./painting.js";
