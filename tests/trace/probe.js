// Appended to a timeline's page by page.py. Leaves what it saw, as JSON, in an <output>.
const seen = {errors: [], words: [], arrows: 0, rectangles: 0, pixels: {}, views: []};
const textOf = (id) => document.getElementById(id).textContent;

function point(canvas, type, x, y, more = {}) {
  const box = canvas.getBoundingClientRect();
  const place = {clientX: box.left + x, clientY: box.top + y, bubbles: true, ...more};
  canvas.dispatchEvent(new (type === 'wheel' ? WheelEvent : PointerEvent)(type, place));
}

function watchOneFrame() {
  const pen = timeline.getContext('2d');
  const watch = (name, note) => pen[name] = (...values) => {
    note(...values);
    CanvasRenderingContext2D.prototype[name].apply(pen, values);
  };
  watch('fillText', (words) => seen.words.push(words));
  watch('stroke', () => seen.arrows++);
  watch('fillRect', () => seen.rectangles++);
  drawTimeline();
  const pixels = new DataView(pen.getImageData(0, 0, timeline.width, timeline.height).data.buffer);
  for (const name of ['waiting', 'stuck']) {
    const colour = parseInt(`${colours[name].trim().slice(1)}ff`, 16);
    seen.pixels[name] = 0;
    for (let at = 0; at < pixels.byteLength; at += 4) {
      seen.pixels[name] += pixels.getUint32(at) === colour;
    }
  }
}

function useThePointer() {
  const sum = data.label.findIndex((_, span) => data.siteFunction[siteOf(span)] === 'MPI_Allreduce');
  point(timeline, 'pointermove', xOf(data.start[sum] + data.length[sum] / 2) || 0, middleOf(0));
  seen.tip = textOf('tip');
  point(element('heat'), 'pointermove', 130, 70);
  seen.heatTip = textOf('tip');

  const noteView = () => seen.views.push([view.from, view.to]);
  noteView();
  point(timeline, 'wheel', 600, 50, {deltaY: -400});
  noteView();
  point(timeline, 'pointerdown', 600, 50, {buttons: 1});
  point(timeline, 'pointermove', 500, 50, {buttons: 1});
  noteView();
  element('zoom-all').click();
  noteView();
}

addEventListener('error', (event) => seen.errors.push(event.message));
watchOneFrame();
useThePointer();
Object.assign(seen, {
  heading: textOf('command'),
  totals: textOf('totals'),
  failure: textOf('failure'),
  cut: textOf('cut'),
  sites: [...element('sites').rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
  images: document.images.length,
  requests: performance.getEntriesByType('resource').length,
});
document.body.appendChild(document.createElement('output')).textContent = JSON.stringify(seen);
