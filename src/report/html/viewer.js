"use strict";

const SIDES = ["Original", "Port"];
const [MAGENTA, CYAN, RED, AMBER, GREEN] =
  [[255, 0, 255], [0, 255, 255], [255, 40, 40], [255, 180, 0], [60, 200, 110]];

/** Both sides of one output, with every bit. `picture.rs` describes the planes. */
class Picture {
  static async unpack({ id, scalar, size }) {
    const text = atob(document.getElementById(id).textContent);
    const packed = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Picture(scalar, size, new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  constructor(scalar, [width, height], planes) {
    const count = width * height;
    const bytes = SIDES.map(() => new Uint8Array(count * 16));
    for (let plane = 0; plane < 16; plane++) {
      for (let pixel = 0; pixel < count; pixel++) {
        bytes[0][pixel * 16 + plane] = planes[plane * count + pixel];
        bytes[1][pixel * 16 + plane] = planes[(16 + plane) * count + pixel];
      }
    }
    const [original, port] = this.words = bytes.map((side) => new Uint32Array(side.buffer));
    for (let at = 4; at < original.length; at++) original[at] += original[at - 4];
    for (let at = 0; at < original.length; at++) port[at] ^= original[at];
    const Values = { float: Float32Array, int: Int32Array, uint: Uint32Array }[scalar];
    Object.assign(this, { scalar, width, height, count, masks: planes.slice(32 * count) });
    this.values = bytes.map((side) => new Values(side.buffer));
  }

  isOver = (pixel, channel) => this.masks[pixel] >> channel & 1;
  isExcluded = (pixel, channel) => this.masks[pixel] >> 4 + channel & 1;
  isUnstable = (pixel, channel) => this.masks[this.count + pixel] >> channel & 1;
  isChanged = (pixel, side) => this.masks[this.count + pixel] >> 4 + side & 1;
  value = (side, pixel, channel) => this.values[side][pixel * 4 + channel];

  deviation(pixel, channel) {
    const a = this.value(0, pixel, channel);
    const b = this.value(1, pixel, channel);
    return a === b || Object.is(a, b) ? 0 : Math.abs(a - b) || Infinity;
  }

  /** The shortest decimal that reads back as the same value, and the bits. */
  spell(side, pixel, channel) {
    const value = this.value(side, pixel, channel);
    const hex = "0x" + this.words[side][pixel * 4 + channel].toString(16).padStart(8, "0");
    for (let digits = 1; digits <= 9 && this.scalar === "float" && value; digits++) {
      const short = Number(value.toPrecision(digits));
      if (Math.fround(short) === value) return [String(short), hex];
    }
    return [Object.is(value, -0) ? "-0" : String(value), hex];
  }

  /** A canvas with `color(pixel)` in each pixel. */
  paint(color) {
    const image = new ImageData(this.width, this.height);
    image.data.fill(255);
    for (let pixel = 0; pixel < this.count; pixel++) image.data.set(color(pixel), pixel * 4);
    const canvas = new OffscreenCanvas(this.width, this.height);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  paintSide(side, { channels, mask, exposure }) {
    const isLinear = this.scalar === "float" && channels[0] !== 3;
    const curve = (value) => value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055;
    const levels = Array.from({ length: 4096 }, (_, at) => 255 * (isLinear ? curve(at / 4095) : at / 4095));
    const shown = channels.length === 3 ? channels : Array(3).fill(channels[0]);
    const dimming = mask === "none" ? 1 : 0.35;
    return this.paint((pixel) => this.mark(mask, side, pixel, channels)
      ?? this.mark("nan", side, pixel, channels)
      ?? shown.map((channel) => {
        const level = Math.min(Math.abs(this.value(side, pixel, channel)) * exposure, 1);
        return levels[Math.round(level * 4095)] * dimming;
      }));
  }

  /** The colour that a mask gives a pixel, if any. */
  mark(mask, side, pixel, channels) {
    switch (mask) {
      case "over":
        return channels.some((channel) => this.isOver(pixel, channel)) ? RED : null;
      case "unstable":
        return channels.some((channel) => this.isUnstable(pixel, channel)) ? AMBER : null;
      case "coverage":
        return !this.isChanged(pixel, side) ? null : this.isChanged(pixel, 1 - side) ? GREEN : RED;
      case "nan":
        for (const channel of channels) {
          const value = this.value(side, pixel, channel);
          if (!Number.isFinite(value)) return Number.isNaN(value) ? MAGENTA : CYAN;
        }
    }
    return null;
  }

  /** The colours of `heat.png`, for the chosen channels. Also gives the greatest finite deviation. */
  paintHeat({ channels }) {
    const deviations = new Float64Array(this.count);
    let greatest = 0;
    for (let pixel = 0; pixel < this.count; pixel++) {
      for (const channel of channels) {
        const deviation = this.isExcluded(pixel, channel) ? 0 : this.deviation(pixel, channel);
        deviations[pixel] = Math.max(deviations[pixel], deviation);
        if (deviation < Infinity) greatest = Math.max(greatest, deviation);
      }
    }
    const canvas = this.paint((pixel) => {
      if (deviations[pixel] === 0) return [0, 0, 0];
      if (deviations[pixel] === Infinity) return MAGENTA;
      const isOver = this.mark("over", 0, pixel, channels);
      const [low, high] = isOver ? [[170, 10, 20], [255, 230, 60]] : [[10, 20, 60], [40, 100, 200]];
      const heat = Math.max(0, 1 + Math.log10(deviations[pixel] / greatest) / 3);
      return low.map((from, at) => from + (high[at] - from) * heat);
    });
    return [canvas, greatest];
  }
}

const brief = (number) => String(Number(number.toPrecision(3)));

/** Three panels that zoom and pan together, their controls, and the values under the pointer. */
class Viewer {
  static async open(section) {
    const settings = JSON.parse(section.dataset.picture);
    const picture = await Picture.unpack(settings);
    section.append(document.getElementById("viewer").content.cloneNode(true));
    return new Viewer(section.querySelector(".viewer"), picture, settings);
  }

  constructor(root, picture, { exposure, origin, worst }) {
    Object.assign(this, { root, picture, origin, flipped: 0, canvases: [...root.querySelectorAll("canvas")] });
    const { width, height } = picture;
    this.worst = worst?.map((place, axis) => place - origin[axis]) ?? [width >> 1, height >> 1];
    this.control("exposure").value = Math.log2(exposure);
    const isOver = (channel) => picture.isOver(this.worst[1] * width + this.worst[0], channel);
    if (isOver(3) && ![0, 1, 2].some(isOver)) this.control("channel").value = "3";
    for (const canvas of this.canvases) {
      canvas.style.aspectRatio = Math.min(Math.max(width / height, height > 16 ? 1 : 2), 4);
      this.listen(canvas);
    }
    root.querySelector(".controls").addEventListener("input", () => this.paint());
    root.addEventListener("shown", () => this.draw());
    root.addEventListener("keydown", ({ key }) => key === "f" && this.flip());
    this.control("flip").onclick = () => this.flip();
    this.control("fit").onclick = () => this.look(1, [width / 2, height / 2]);
    this.control("worst").disabled = !worst;
    this.control("worst").onclick = () => {
      this.point(this.worst);
      this.look(Math.max(width, height) / 24, this.worst.map((place) => place + 0.5));
    };
    Object.assign(this, { zoom: 1, centre: [width / 2, height / 2] });
    this.point(this.worst);
    this.paint();
  }

  control = (name) => this.root.querySelector(`[name=${name}]`);

  listen(canvas) {
    const offset = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
    const under = (event) => offset(event).map((by, axis) => this.centre[axis] + by / this.scale());
    canvas.tabIndex = 0;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const fixed = under(event);
      this.zoom = Math.min(Math.max(this.zoom * 1.3 ** -Math.sign(event.deltaY), 1), 1024);
      this.look(this.zoom, offset(event).map((by, axis) => fixed[axis] - by / this.scale()));
    }, { passive: false });
    canvas.addEventListener("pointermove", (event) => {
      const moved = event.buttons ? [event.movementX, event.movementY] : [0, 0];
      this.point(under(event).map(Math.floor));
      this.look(this.zoom, this.centre.map((place, axis) => place - moved[axis] / this.scale()));
    });
  }

  /** Screen pixels for each pixel of the picture. */
  scale() {
    const { clientWidth, clientHeight } = this.canvases[0];
    return this.zoom * Math.min(clientWidth / this.picture.width, clientHeight / this.picture.height);
  }

  look(zoom, centre) {
    Object.assign(this, { zoom: Math.max(zoom, 1), centre });
    this.draw();
  }

  flip() {
    this.flipped ^= 1;
    this.draw();
  }

  paint() {
    const stops = Number(this.control("exposure").value);
    const channels = this.control("channel").value.split(",").map(Number);
    const view = { channels, mask: this.control("mask").value, exposure: 2 ** stops };
    const [heat, greatest] = this.picture.paintHeat(view);
    this.root.querySelector("output").value = `×${brief(view.exposure)}`;
    this.panels = SIDES.map((name, side) => [name, this.picture.paintSide(side, view)]);
    this.panels.push([`Deviation up to ${brief(greatest)}; blue is within tolerance`, heat]);
    this.draw();
  }

  draw() {
    const scale = this.scale() * devicePixelRatio;
    this.canvases.forEach((canvas, at) => {
      const [caption, image] = this.panels[at < 2 ? at ^ this.flipped : at];
      canvas.previousElementSibling.textContent = caption;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      const context = canvas.getContext("2d");
      context.imageSmoothingEnabled = scale < 1;
      context.translate(canvas.width / 2 - this.centre[0] * scale, canvas.height / 2 - this.centre[1] * scale);
      context.drawImage(image, 0, 0, image.width * scale, image.height * scale);
      const size = Math.max(scale, 7);
      context.strokeStyle = "#4df";
      context.strokeRect(...this.pointer.map((place) => (place + 0.5) * scale - size / 2), size, size);
    });
  }

  /** Shows the exact values of one pixel. */
  point([x, y]) {
    const { picture, root, origin } = this;
    if (x < 0 || y < 0 || x >= picture.width || y >= picture.height) return;
    this.pointer = [x, y];
    const pixel = y * picture.width + x;
    root.querySelector(".readout th").textContent = `(${x + origin[0]}, ${y + origin[1]})`;
    const body = root.querySelector(".readout tbody");
    body.replaceChildren();
    [..."rgba"].forEach((name, channel) => {
      const status = picture.isOver(pixel, channel) ? "over tolerance"
        : picture.isUnstable(pixel, channel) ? "unstable"
        : picture.isExcluded(pixel, channel) ? "not compared" : "";
      const values = [0, 1].flatMap((side) => picture.spell(side, pixel, channel));
      const row = body.insertRow();
      row.classList.toggle("over", status === "over tolerance");
      for (const text of [name, ...values, brief(picture.deviation(pixel, channel)), status]) {
        row.insertCell().textContent = text;
      }
    });
  }
}
