// A light stage under a panorama, lamps, or both.
import { acceptFiles, drag, find, retract, show, Slider } from "./controls.js";
import { Detail } from "./detail.js";
import { dot } from "./dome.js";
import { lampAt, Lamps } from "./lamps.js";
import { discChart, DomeMap, LAT_LONG } from "./map.js";
import { Pace } from "./pace.js";
import { Ruler } from "./ruler.js";
import { complain, download, newestOnly } from "./source.js";
import { Surface } from "./surface.js";
import { Zoom } from "./zoom.js";

const DEGREES_A_SECOND = 36;
const TICKS = ["light-sky", "light-lamp", "light-both", "background", "sharp", "dome", "plate"];

/** @param {string} id */
const tick = (id) => find(HTMLInputElement, `#${id}`);

/** @param {string} id */
const isOn = (id) => tick(id).checked;

/**
 * @param {import("./source.js").Source} source
 * @param {import("./source.js").Stage} stage
 * @param {import("./memory.js").Memory} memory
 */
export function showStage(source, stage, memory) {
  const { file, program } = source;
  const picture = find(HTMLCanvasElement, "#picture");
  find(HTMLElement, "#stage").hidden = false;
  const map = new DomeMap(find(HTMLCanvasElement, "#map"), stage, LAT_LONG);
  const isInFront = stage.directions.every((light) => dot(light, stage.axes[2]) < 0.1);
  const disc = isInFront ? new DomeMap(map.canvas, stage, discChart(stage)) : map;
  const shownMap = () => (isOn("light-lamp") ? disc : map);
  let mapped = ""; // What the map's panorama was made from.
  let fault = ""; // Why the latest frame failed.

  let scale = 0; // The page has no control for these two.
  let quality = "normal";

  const place = () => (plan ? { at: structuredClone(plan.at), scale } : {});
  const query = () => ({
    lighting: {
      ...place(),
      env_off: isOn("light-lamp"),
      rotate: rotate.value,
      heading: 0,
      lamps: isOn("light-sky") ? [] : lamps.inLighting(),
      background: isOn("background") && !isOn("light-lamp"),
      dome_only: !isOn("sharp"),
      quality,
      ...grading?.lighting,
    },
    ...timeline?.query(),
    draft: plan?.dragging ? "on" : "off",
    plate: isOn("plate") ? "on" : "off",
    exposure: exposure.value,
  });

  /**
   * The old picture is dimmed for as long as no new one can be made.
   * @param {string} cause
   */
  const setFault = (cause) => {
    if (!cause) retract(fault);
    fault = cause;
    picture.classList.toggle("stale", cause !== "");
  };

  const redraw = newestOnly(async () => {
    const asked = query();
    const { lighting } = asked;
    const seen = JSON.stringify([place(), watcher.known.version, timeline?.panoramaFrame()]);
    const isFill = lighting.env_off && Boolean(lighting.fill?.length);
    const wanted = JSON.stringify([seen, asked.draft, grading?.lighting, isFill]);
    history?.showButtons();
    tick("background").disabled = isOn("plate") && !tick("plate").disabled;
    for (const id of ["save-exr", "save-lighting", "save-panorama", "copy-command"])
      find(HTMLButtonElement, `#${id}`).disabled = !surface.isPlain;
    surface.showControls(lighting.lamps.length > 0);
    const isTraced = stage.hasScene && !lighting.dome_only;
    const frame = pace.begin(isTraced);
    const { image, floats } = await surface
      .compose(source.frame, {
        ...asked,
        step: frame.step,
        moving: frame.isFinished ? "off" : "on",
      })
      .catch((error) => {
        setFault(error.message);
        pace.abandon();
        throw error;
      });
    setFault("");
    show(picture, image);
    detail?.redraw();
    pace.end(frame);
    if (mapped !== wanted) map.setPanorama((await source.panorama(asked)).image);
    mapped = wanted;
    await timeline?.followCamera(asked);
    await painting?.refresh(asked);
    if (find(HTMLDetailsElement, "#grading").open) await grading?.refresh(asked, seen);
    shownMap().draw({
      rotate: lighting.rotate,
      sky: !lighting.env_off || isFill,
      weights: isOn("dome") ? floats : null,
      markers: [...envMarkers(), ...(lighting.lamps.length > 0 ? lamps.markers() : [])],
    });
    pace.rest(isTraced ? JSON.stringify([lighting, wanted]) : "");
  });

  const pace = new Pace(program ? Math.max(...file.camera) : 0, async (signal) => {
    const { image } = await surface.compose((asked) => source.frame(asked, signal), query());
    if (!signal.aborted) show(picture, image);
  });
  const exposure = new Slider("#exposure", " EV", redraw);
  const rotate = new Slider("#rotate", "°", redraw);
  const lamps = new Lamps(stage, memory, () => {
    if (isOn("light-sky")) tick("light-both").checked = true; // Or the change would not show.
    redraw();
  });
  const grading = program && new program.Grading(stage, memory, redraw);
  const envMarkers = () => (isOn("light-lamp") ? [] : (grading?.markers(rotate.value) ?? []));
  const surface = new Surface(stage, lamps, memory, redraw);
  const plan = program && stage.set && new program.FloorPlan(stage.set, memory, redraw);
  const timeline =
    program && stage.frames && new program.Timeline(stage, stage.frames, memory, redraw);
  const zoom = new Zoom(picture, memory, "zoom", file.camera);
  const ruler = stage.width > 0 ? new Ruler(stage.width, zoom, memory) : undefined;
  const detail =
    source.levels &&
    new Detail(source.levels, file.camera, zoom, (ask) => surface.compose(ask, query()));
  const watcher = source.watch(({ names, plate }) => {
    const named = find(HTMLElement, "#panorama-name");
    const name = names.join(", ") || "Built-in sunset";
    if (named.textContent && named.textContent !== name) grading?.change({ env_lamps: [] });
    named.textContent = name;
    find(HTMLElement, "#plate-name").textContent = plate || "Drop one here";
    tick("plate").disabled = !plate;
    tick("plate").indeterminate = !plate;
    redraw();
    plan?.refresh();
  });

  /** @param {number} degrees */
  const turn = (degrees) => {
    rotate.value = ((((rotate.value + degrees + 180) % 360) + 360) % 360) - 180;
  };
  const canSharpen = stage.hasScene || (stage.isPhotographed && program !== undefined);

  /** @param {import("./source.js").Lighting} lighting */
  const take = (lighting) => {
    turn((lighting.rotate ?? 0) - (lighting.heading ?? 0) - rotate.value);
    scale = lighting.scale ?? 0;
    quality = lighting.quality ?? "normal";
    tick(
      lighting.env_off ? "light-lamp" : lighting.lamps?.length ? "light-both" : "light-sky",
    ).checked = true;
    tick("background").checked = Boolean(lighting.background || lighting.env_off);
    tick("sharp").checked = canSharpen && !lighting.dome_only;
  };
  take(stage.lighting);
  exposure.value = file.exposure;
  find(HTMLElement, "#sharp-choice").hidden = !canSharpen;
  memory.keepSliders(exposure, rotate);
  memory.keepTicks(...TICKS, "spin");
  const chooser = find(HTMLSelectElement, "#panoramas");
  memory.keep(
    "panorama",
    () => chooser.selectedIndex,
    (index) => chooser.options[index] && (chooser.selectedIndex = index),
  );

  /**
   * @param {number} degreesAcross
   * @param {(point: import("./controls.js").Point) => import("./source.js").Vector} lampFor
   * @returns {import("./zoom.js").OnDrag}
   */
  const steer = (degreesAcross, lampFor) => (to, from, event) => {
    if (!isOn("light-sky") && !event.shiftKey) return lamps.change({ direction: lampFor(to) });
    turn(degreesAcross * (from[0] - to[0]));
    redraw();
  };
  const steerPicture = steer(180, (point) => lampAt(point, stage));
  zoom.listen((...move) =>
    ([ruler, painting].find((tool) => tool?.isChosen)?.onDrag ?? steerPicture)(...move),
  );
  zoom.frame.focus();
  const steerMap = steer(360, (point) => shownMap().chart.directionAt(point));
  let held = -1; // The panorama's own lamp that the press was on.
  drag(map.canvas, (to, from, event) => {
    if (to === from) held = map.markerAt(envMarkers(), to);
    if (held < 0) steerMap(to, from, event);
    else if (to === from) grading?.choose(held);
    else grading?.moveLamp(map.chart.directionAt(to), rotate.value);
  });

  /** @param {import("./source.js").Lighting} lighting */
  const apply = (lighting) => {
    take(lighting);
    lamps.take(lighting);
    grading?.take(lighting);
    if (lighting.at) plan?.moveTo(lighting.at);
    redraw();
  };
  const history = program && new program.History(() => query().lighting, apply);
  const painting =
    program && new program.Painting(file, stage, { query, apply, lamps, zoom, watcher });

  /**
   * @param {number} before
   * @param {number} now
   */
  const spin = (before, now) => {
    if (!isOn("spin")) return;
    turn((DEGREES_A_SECOND * (now - before)) / 1000);
    redraw();
    requestAnimationFrame((next) => spin(now, next));
  };
  const startSpinning = () => requestAnimationFrame((now) => spin(now, now));
  tick("spin").onchange = startSpinning;
  startSpinning();

  for (const id of TICKS) tick(id).onchange = redraw;
  for (const format of ["png", "exr"])
    find(HTMLElement, `#save-${format}`).onclick = () => {
      const stem = file.name.replace(/\.lmt$/i, "") || "relit";
      const name = `${timeline?.numbered(stem) ?? stem}.${format}`;
      if (program && surface.isPlain) program.save(query(), name).catch(complain);
      else picture.toBlob((shown) => shown && download(shown, name));
    };
  if (!program) return;
  find(HTMLElement, "#copy-command").onclick = () => program.copyCommand(query()).catch(complain);
  find(HTMLElement, "#save-lighting").onclick = () => program.saveLighting(query()).catch(complain);

  find(HTMLElement, "#save-panorama").onclick = () =>
    program.save(query(), "panorama.exr", "baked").catch(complain);
  find(HTMLElement, "#grading").ontoggle = redraw;

  /** @param {File} chosen */
  const openLighting = async (chosen) => apply(await program.readLighting(chosen, watcher.known));
  acceptFiles(document.body, (chosen) =>
    (/\.json$/i.test(chosen.name) ? openLighting(chosen) : watcher.upload?.(chosen))?.catch(
      complain,
    ),
  );
  acceptFiles(find(HTMLElement, "#plate-row"), (plate) => {
    tick("plate").checked = true;
    watcher.upload?.(plate, { as: "plate" }).catch(complain);
  });
}
