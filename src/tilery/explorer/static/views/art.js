// A tile set's sprites, and maps drawn with them.

import { highlight } from "../paths.js";
import { Grid, thumbnail } from "./grid.js";

export class Art {
  #bitmaps = [];

  /** Take the server's reply to `sprites`, and the `request` that it answers. */
  constructor(reply, request) {
    Object.assign(this, reply, { request, grid: new Grid(reply.grid) });
  }

  #bitmap(number) {
    if (!this.#bitmaps[number]) {
      const { pixels, width } = this.sprites[number];
      const image = new ImageData(new Uint8ClampedArray(pixels), width);
      const canvas = new OffscreenCanvas(image.width, image.height);
      canvas.getContext("2d").putImageData(image, 0, 0);
      this.#bitmaps[number] = canvas.transferToImageBitmap();
    }
    return this.#bitmaps[number];
  }

  thumbnail(number) {
    return thumbnail(this.#bitmap(number), this.smooth);
  }

  draw(context, camera, cells, columns) {
    const { grid, cell, offset } = this;
    const rim = { points: grid.rim(columns, cells.length / columns).flat() };
    highlight(context, camera, [0, 0], rim, { fill: this.ground, stroke: "#8890a080", width: 1 });

    const zoom = (camera.scale * devicePixelRatio) / cell[0];
    const { width, height } = context.canvas;
    context.save();
    context.resetTransform();
    context.imageSmoothingEnabled = this.smooth || zoom < 1;
    cells.forEach((number, at) => {
      if (number < 0) return;
      const sprite = this.#bitmap(number);
      const [u, v] = camera.toScreen(grid.pointOf([at % columns, Math.floor(at / columns)]));
      // A sprite stands on its cell's lower left. Its sides go on whole pixels, to leave no seam.
      const x = u * devicePixelRatio + (offset[0] - cell[0] / 2) * zoom;
      const y = v * devicePixelRatio + (offset[1] + cell[1] / 2) * zoom;
      const [left, right] = [whole(x), whole(x + sprite.width * zoom)];
      const [top, bottom] = [whole(y - sprite.height * zoom), whole(y)];
      if (right < 0 || bottom < 0 || left > width || top > height) return;
      context.drawImage(sprite, left, top, right - left, bottom - top);
    });
    context.restore();
  }
}

/** The nudge makes two cells that share a side at half a pixel round it the same way. */
const whole = (pixels) => Math.round(pixels + 1e-6);
