// The webcam: its frames in linear light, and its automatic settings.
import { pen } from "./controls.js";

/**
 * The fields of the Image Capture standard, which the DOM's types lack.
 * @typedef {Record<string, string | number>} Settings
 * @typedef {{min: number, max: number}} Span
 */

/** Each automatic setting, its mode, and the value that holds it. */
const AUTOMATIC = [
  ["exposure", "exposureMode", "exposureTime"],
  ["focus", "focusMode", "focusDistance"],
  ["white balance", "whiteBalanceMode", "colorTemperature"],
];

const LINEAR = Float64Array.from({ length: 256 }, (_, code) =>
  code <= 10 ? code / 255 / 12.92 : Math.min(((code / 255 + 0.055) / 1.055) ** 2.4, 1),
);
LINEAR[255] = 1; // Exactly, since that is how lumat knows saturation.

/** Firefox, for one, knows none of these settings. */
export const canLock = () => "exposureMode" in navigator.mediaDevices.getSupportedConstraints();

export class Webcam {
  /** @param {HTMLVideoElement} video */
  constructor(video) {
    this.video = video;
    this.canvas = document.createElement("canvas");
    this.canvas.getContext("2d", { willReadFrequently: true });
    /** @type {MediaStreamTrack | undefined} */
    this.track = undefined;
  }

  /** @param {string} id Empty for the browser's choice. */
  async open(id) {
    this.track?.stop();
    const video = { width: 1280, height: 720, ...(id ? { deviceId: { exact: id } } : {}) };
    const stream = await navigator.mediaDevices.getUserMedia({ video }).catch((error) => {
      throw new Error(`the camera cannot be opened: ${error.message || error.name}`);
    });
    [this.track] = stream.getVideoTracks();
    this.video.srcObject = stream;
    await this.video.play();
  }

  get label() {
    return this.track?.label ?? "";
  }

  /** Chromium gives them as they were when the camera opened, or when a setting was last applied. */
  get settings() {
    return /** @type {Settings} */ (this.track?.getSettings() ?? {});
  }

  get capabilities() {
    return /** @type {Record<string, unknown>} */ (this.track?.getCapabilities?.() ?? {});
  }

  /** The exposure times that can be set by hand, if any can. */
  get shutter() {
    return /** @type {Span | undefined} */ (this.capabilities.exposureTime);
  }

  /** @param {Settings} settings What the camera refuses shows in its settings afterwards. */
  async apply(settings) {
    await this.track?.applyConstraints({ advanced: [settings] }).catch(() => {});
  }

  /** @param {number} time */
  async expose(time) {
    await this.apply({ exposureMode: "manual" });
    await this.apply({ exposureTime: time });
  }

  /**
   * Turns the automatic settings off. Returns the names of those that it could not.
   * @param {Settings} values Where this has none, the camera keeps what it has reached.
   */
  async lock(values = {}) {
    for (const [, mode, value] of AUTOMATIC) {
      const modes = this.capabilities[mode];
      if (!Array.isArray(modes) || !modes.includes("manual")) continue;
      await this.apply({ [mode]: "manual" });
      if (value in values) await this.apply({ [value]: values[value] });
    }
    return AUTOMATIC.filter(([, mode]) => this.settings[mode] !== "manual").map(([name]) => name);
  }

  /** @returns {Promise<void>} */
  nextFrame() {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error("the camera has stopped")), 20000);
      this.video.requestVideoFrameCallback(() => (clearTimeout(timer), resolve()));
    });
  }

  /**
   * The next frame.
   * @param {number} widest A wider frame is sampled more sparsely.
   */
  async grab(widest = Infinity) {
    await this.nextFrame();
    const scale = Math.min(widest / this.video.videoWidth, 1);
    const width = Math.round(scale * this.video.videoWidth);
    const height = Math.round(scale * this.video.videoHeight);
    if (this.canvas.width !== width || this.canvas.height !== height)
      Object.assign(this.canvas, { width, height });
    pen(this.canvas).imageSmoothingEnabled = false;
    pen(this.canvas).drawImage(this.video, 0, 0, width, height);
    return pen(this.canvas).getImageData(0, 0, width, height);
  }

  async brightness() {
    const { data } = await this.grab(160);
    let sum = 0;
    for (let k = 0; k < data.length; k += 4) sum += LINEAR[data[k + 1]];
    return (4 * sum) / data.length;
  }

  /**
   * The mean of the next frames, as RGB.
   * @param {number} count
   */
  async photograph(count) {
    let frame = await this.grab();
    const sums = new Float32Array(3 * frame.width * frame.height);
    for (let n = 0; n < count; n++) {
      const { data } = n ? (frame = await this.grab()) : frame;
      for (let from = 0, to = 0; to < sums.length; from++)
        for (let c = 0; c < 3; c++) sums[to++] += LINEAR[data[from++]];
    }
    return { size: [frame.width, frame.height], pixels: sums.map((sum) => sum / count) };
  }
}

/**
 * Paints the saturated pixels red, and returns their share.
 * @param {ImageData} frame
 */
export function markSaturation({ data }) {
  let count = 0;
  for (let k = 0; k < data.length; k += 4)
    if (Math.max(data[k], data[k + 1], data[k + 2]) >= 254) {
      data.set([255, 0, 0], k);
      count++;
    }
  return (4 * count) / data.length;
}
