// T w on the GPU. A tile's picture is a weighted sum of its planes, which are cells of one texture.
import { bitmapOf, inflated } from "./chunks.js";

/**
 * The planes of light come first, then alpha, then any normals. Plane k has the value
 * offsets[k] + scales[k] code, and light i has steps[k] mixes[k][i] of it.
 * @typedef {{columns: number, cell: number[], offsets: number[], scales: number[], steps: number[],
 *            mixes: string, jpeg: string}} TileChunk
 * @typedef {{texture: WebGLTexture, texels: number, columns: number, cell: number[],
 *            offsets: number[], scales: number[], steps: number[], mixes: Int16Array}} Tile
 * @typedef {object} Lighting
 * @property {Float32Array} weights Of the lights' planes: r, g, b for each.
 * @property {number[][]} toScreen The rows of a colour matrix, with the exposure.
 * @property {boolean} showsNormals
 * @property {{texture: WebGLTexture, gain: number, rays: number[][]} | null} background
 *   Pixel (x, y) looks along x rays[0] + y rays[1] + rays[2].
 */

const CORNERS = `#version 300 es
void main() { gl_Position = vec4(ivec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1); }`;

const PIXELS = `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D atlas, panorama;
uniform vec3 gains[196], offset;
uniform int count, columns;
uniform ivec2 cell, corner;
uniform bool isEmpty, showsNormals;
uniform float backgroundGain;
uniform mat3 toScreen, rays;
out vec4 colour;

const float PI = 3.14159265;

vec3 plane(int k) {
  ivec2 pixel = ivec2(gl_FragCoord.xy) - corner;
  return texelFetch(atlas, ivec2(k % columns, k / columns) * cell + pixel, 0).rgb;
}

vec3 toLinear(vec3 code) {
  return mix(code / 12.92, pow((code + 0.055) / 1.055, vec3(2.4)), step(0.04045, code));
}

vec3 toCode(vec3 light) {
  return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

vec3 background() {
  vec3 d = rays * vec3(gl_FragCoord.xy, 1);
  vec2 uv = vec2(atan(d.x, -d.z) / 2.0, atan(length(d.xz), d.y)) / PI;
  return backgroundGain * toLinear(textureLod(panorama, uv, 0.0).rgb);
}

void main() {
  // JPEG ripples round an edge, so the ends of alpha's range are cut off.
  float alpha = isEmpty ? 0.0 : clamp((plane(count).g - 0.03) / 0.94, 0.0, 1.0);
  vec3 light = offset;
  for (int k = 0; k < count; k++) light += gains[k] * plane(k);
  light = (alpha > 0.0 ? toScreen * max(light, 0.0) : vec3(0)) + (1.0 - alpha) * background();
  colour = vec4(toCode(clamp(light, 0.0, 1.0)), 1);
  if (showsNormals) colour.rgb = alpha > 0.0 ? plane(count + 1) : vec3(0.5);
}`;

export class Product {
  constructor() {
    const gl = document.createElement("canvas").getContext("webgl2", { antialias: false });
    if (!gl)
      throw new Error("This page needs WebGL 2, which this browser lacks or has turned off.");
    this.gl = gl;
    this.program = /** @type {WebGLProgram} */ (gl.createProgram());
    for (const [kind, text] of /** @type {[number, string][]} */ ([
      [gl.VERTEX_SHADER, CORNERS],
      [gl.FRAGMENT_SHADER, PIXELS],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS))
      throw new Error(`The GPU refuses the page's shader: ${gl.getProgramInfoLog(this.program)}`);
    gl.useProgram(this.program);
    gl.disable(gl.DITHER);
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    gl.uniform1i(this.uniform("panorama"), 1);
  }

  /** @param {string} name */
  uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }

  /** @param {ImageBitmap} bitmap */
  textureOf(bitmap) {
    const { gl } = this;
    const texture = /** @type {WebGLTexture} */ (gl.createTexture());
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    return texture;
  }

  /**
   * @param {TileChunk} chunk
   * @returns {Promise<Tile>}
   */
  async tileOf({ jpeg, mixes, ...grid }) {
    const [bitmap, bytes] = await Promise.all([bitmapOf(jpeg), inflated(mixes)]);
    const [texture, texels] = [this.textureOf(bitmap), bitmap.width * bitmap.height];
    bitmap.close();
    return { ...grid, texture, texels, mixes: new Int16Array(bytes) };
  }

  /**
   * @param {Tile} tile
   * @param {Float32Array} weights
   */
  bind({ texture, columns, cell, offsets, scales, steps, mixes }, weights) {
    const { gl } = this;
    const lights = weights.length / 3;
    const gains = new Float32Array(3 * scales.length + 3);
    const offset = [0, 0, 0];
    for (let k = 0; k < scales.length; k++) {
      let [r, g, b] = [0, 0, 0];
      for (let i = 0; i < lights; i++) {
        const mix = mixes[k * lights + i];
        r += mix * weights[3 * i];
        g += mix * weights[3 * i + 1];
        b += mix * weights[3 * i + 2];
      }
      [r, g, b].forEach((weight, c) => {
        gains[3 * k + c] = weight * steps[k] * scales[k] * 255;
        offset[c] += weight * steps[k] * offsets[k];
      });
    }
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.uniform3fv(this.uniform("gains"), gains);
    gl.uniform3fv(this.uniform("offset"), offset);
    gl.uniform1i(this.uniform("columns"), columns);
    gl.uniform2iv(this.uniform("cell"), cell);
  }

  /**
   * @param {number[]} size
   * @param {{tile: Tile | null, corner: number[]}[]} places A tile that is null is empty.
   * @param {number} side A tile's.
   * @param {Lighting} lighting
   */
  draw([width, height], places, side, { weights, toScreen, showsNormals, background }) {
    const { gl } = this;
    if (gl.isContextLost()) throw new Error("The browser has taken the GPU back. Reload the page.");
    if (gl.canvas.width !== width || gl.canvas.height !== height)
      Object.assign(gl.canvas, { width, height });
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.uniformMatrix3fv(this.uniform("toScreen"), true, toScreen.flat());
    gl.uniform1i(this.uniform("showsNormals"), Number(showsNormals));
    gl.uniform1f(this.uniform("backgroundGain"), background?.gain ?? 0);
    gl.uniformMatrix3fv(this.uniform("rays"), false, background?.rays.flat() ?? Array(9).fill(1));
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, background?.texture ?? null);
    gl.activeTexture(gl.TEXTURE0);
    for (const { tile, corner } of places) {
      if (tile) this.bind(tile, weights);
      gl.uniform1i(this.uniform("count"), tile?.scales.length ?? 0);
      gl.uniform1i(this.uniform("isEmpty"), Number(!tile));
      gl.uniform2iv(this.uniform("corner"), corner);
      gl.viewport(corner[0], corner[1], side, side);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
    const image = new ImageData(width, height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, image.data);
    return image;
  }
}
