// A webcam for the browser rig's page. It films the tab itself, as a projector would show it, and
// sees that through T: late, with a ghost, flicker, room light and noise. Until its exposure is
// locked, that is automatic, and its focus is found only once it runs. As in Chromium, the settings
// that it reports are those from when it opened, until a constraint is applied. The test defines
// RIG before this runs.
/* global RIG */
{
  const [across, down] = RIG.projector;
  const [width, height] = RIG.camera;
  const IN_FOCUS = 40;
  const settings = {
    deviceId: "one",
    exposureMode: "continuous",
    exposureTime: 900,
    focusMode: "continuous",
    focusDistance: 0,
  };
  let reported = { ...settings };
  const blurred = (light) =>
    light.map((_, k) => [-8, -4, 0, 4, 8].reduce((sum, d) => sum + (light[k + d] ?? 0) / 5, 0));
  const gaussian = () => (Math.random() + Math.random() + Math.random() - 1.5) * 2;
  const encode = (x) => 255 * (x < 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);

  /** The light of each projector pixel, from the middle of its square on the screen. */
  const project = (pen, tab) => {
    const zoom = Math.floor(Math.min(tab.videoWidth / across, tab.videoHeight / down));
    const [left, top] = [(tab.videoWidth - zoom * across) / 2, (tab.videoHeight - zoom * down) / 2];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(tab, left, top, zoom * across, zoom * down, 0, 0, across, down);
    return Float32Array.from(pen.getImageData(0, 0, across, down).data, (c) => (c / 255) ** 2.4);
  };

  const see = (light) => {
    const seen = new Float32Array(4 * width * height);
    for (const [j, i, ...rgb] of RIG.entries)
      for (let c = 0; c < 3; c++) seen[4 * j + c] += rgb[c] * light[4 * i + c];
    return seen;
  };

  navigator.mediaDevices.enumerateDevices = async () => [
    { kind: "videoinput", deviceId: "one", label: "<b>Simulated</b>" },
  ];

  navigator.mediaDevices.getUserMedia = async () => {
    await new Promise((resolve) => addEventListener("click", resolve, { once: true }));
    const tab = Object.assign(document.createElement("video"), { muted: true });
    tab.srcObject = await navigator.mediaDevices.getDisplayMedia({
      preferCurrentTab: true,
      video: { frameRate: 60, cursor: "never" },
    });
    await tab.play();
    const pen = new OffscreenCanvas(across, down).getContext("2d", { willReadFrequently: true });
    const sensor = Object.assign(document.createElement("canvas"), { width, height });
    const queue = [];
    let last = new Float32Array(4 * width * height);
    const film = () => {
      if (settings.focusMode !== "manual") settings.focusDistance = IN_FOCUS;
      const sharp = see(project(pen, tab));
      queue.push(settings.focusDistance === IN_FOCUS ? sharp : blurred(sharp));
      const light = queue.length > RIG.late ? queue.shift() : last;
      last = light.map((x, k) => x + RIG.ghost * (last[k] - x));
      if (settings.exposureMode !== "manual")
        settings.exposureTime = 40 / (0.05 + last.reduce((a, b) => a + b) / (0.75 * last.length));
      const [lamp, gain] = [1 + RIG.flicker * gaussian(), settings.exposureTime / 100];
      const frame = new ImageData(width, height);
      last.forEach((x, k) => {
        const level = gain * (lamp * x + RIG.room);
        frame.data[k] = k % 4 === 3 ? 255 : encode(level + 0.01 * Math.sqrt(level) * gaussian());
      });
      sensor.getContext("2d").putImageData(frame, 0, 0);
      requestAnimationFrame(film);
    };
    film();
    const stream = sensor.captureStream();
    Object.assign(stream.getVideoTracks()[0], {
      getSettings: () => ({ ...reported }),
      getCapabilities: () => ({
        exposureMode: ["continuous", "manual"],
        exposureTime: { min: 1, max: 1000 },
        focusMode: ["continuous", "manual"],
      }),
      applyConstraints: async ({ advanced }) => {
        reported = { ...Object.assign(settings, ...advanced) };
      },
    });
    Object.defineProperty(stream.getVideoTracks()[0], "label", { value: "<b>Simulated</b>" });
    return stream;
  };
}
