// Appended to a timeline's page by page.py. Uses the page, and leaves what it saw as JSON.
const seen = {errors: [], words: [], arrows: 0, rectangles: 0, pixels: {}, views: [], shares: []};
const textOf = (id) => document.getElementById(id).textContent;
const spanOf = (name) => data.label.findIndex((_, span) => data.siteFunction[siteOf(span)] === name);

function point(canvas, type, x, y, more = {}) {
  const box = canvas.getBoundingClientRect();
  const place = {clientX: box.left + x, clientY: box.top + y, bubbles: true, cancelable: true, ...more};
  return canvas.dispatchEvent(new (type === 'wheel' ? WheelEvent : PointerEvent)(type, place));
}

const press = (target, key) => target.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true, cancelable: true}));

function countPixels(name, ...box) {
  const pixels = new DataView(timeline.getContext('2d').getImageData(...box).data.buffer);
  const colour = parseInt(`${colours[name].slice(1)}ff`, 16);
  let count = 0;
  for (let at = 0; at < pixels.byteLength; at += 4) {
    count += pixels.getUint32(at) === colour;
  }
  return count;
}

function watchOneFrame() {
  const pen = timeline.getContext('2d');
  const watch = (name, note) => pen[name] = (...values) => {
    note(...values);
    CanvasRenderingContext2D.prototype[name].apply(pen, values);
  };
  watch('fillText', (words, x) => {
    seen.words.push(words);
    seen.isLabelCut ||= x < 0 || x + pen.measureText(words).width > timeline.clientWidth;
  });
  watch('stroke', () => seen.arrows++);
  watch('fillRect', () => seen.rectangles++);
  drawTimeline();
  ['fillText', 'stroke', 'fillRect'].forEach((name) => delete pen[name]);
  for (const name of ['waiting', 'stuck', 'path']) {
    seen.pixels[name] = countPixels(name, 0, 0, timeline.width, timeline.height);
  }
}

// The drawn and the true share of waiting in each of the first lanes, at three zooms.
function compareShares() {
  for (const part of [1, 0.1, 0.02]) {
    show(lastEnd * (1 - part) / 2, lastEnd * (1 + part) / 2);
    drawTimeline();
    lanes.slice(0, 4).forEach(({spans}, number) => {
      const within = (span) => Math.max(0, Math.min(data.start[span] + data.waited[span], view.to) - Math.max(data.start[span], view.from));
      seen.shares.push([
        countPixels('waiting', margin.left, topOf(number), view.width, barHeight()) / view.width / barHeight(),
        spans.reduce((sum, span) => sum + within(span), 0) / (view.to - view.from),
      ]);
    });
  }
}

// The axis at deep zoom, for many places of the ticks and sizes of their step.
function readAxes() {
  const shallow = [seen.words, seen.arrows, seen.rectangles, {...seen.pixels}];
  seen.deepWords = Array.from({length: 40}, (_, shift) => {
    const from = lastEnd / 2 + 37 * shift;
    show(from, from + 1000 + 150 * (shift % 10));
    seen.words = [];
    watchOneFrame();
    return seen.words;
  });
  [seen.words, seen.arrows, seen.rectangles, seen.pixels] = shallow;
  element('zoom-all').click();
  drawTimeline();
}

function tipAt(x, y) {
  point(timeline, 'pointermove', x || 0, y);
  return textOf('tip');
}

function useThePointer() {
  const sum = spanOf('MPI_Allreduce');
  seen.tip = tipAt(xOf(data.start[sum] + data.length[sum] / 2), middleOf(0));
  const old = textOf('tip');
  show(0, 300);
  drawTimeline();
  seen.isTipRenewed = textOf('tip') !== old;
  element('zoom-all').click();
  point(element('heat'), 'pointermove', 130, 70);
  seen.heatTip = textOf('tip');

  const noteView = () => seen.views.push([view.from, view.to]);
  noteView();
  seen.wheelScrolls = point(timeline, 'wheel', 300, 50, {deltaY: -400});
  noteView();
  point(timeline, 'pointerdown', 300, 50, {buttons: 1});
  point(timeline, 'pointermove', 200, 50, {buttons: 1});
  point(timeline, 'pointerup', 200, 50);
  noteView();
  element('zoom-all').click();
  noteView();

  if (data.receiveSpan[0] >= 0) {
    goToSpan(data.receiveSpan[0]);
    seen.receiveDetails = textOf('details');
    show(sentAt[0] - 1000, receivedAt[0] + 1000);
    drawTimeline();
    const [x0, y0, x1, y1] = endsOfArrow(0);
    const along = 3 / Math.abs(y1 - y0);
    seen.arrowTip = tipAt(x0 + along * (x1 - x0), y0 + along * (y1 - y0));
  }
}

function useFingersAndKeys() {
  element('zoom-all').click();
  const finger = (type, pointerId, x) => point(timeline, type, x, middleOf(0), {pointerId, pointerType: 'touch', buttons: 1});
  finger('pointerdown', 1, 150);
  finger('pointerdown', 2, 200);
  finger('pointermove', 2, 350);
  [1, 2].forEach((id) => finger('pointerup', id, 0));
  seen.pinched = firstViewEnd / (view.to - view.from);

  element('zoom-all').click();
  view.selected = undefined;
  ['n', 'n', 'ArrowDown'].forEach((key) => press(timeline, key));
  seen.keyedDetails = textOf('details');

  const sites = element('sites');
  seen.lastRow = sites.lastChild.textContent;
  sites.rows.length > 200 && sites.lastChild.click();
  seen.rowsInAll = sites.rows.length;
  sites.lastChild.scrollIntoView();
  press(sites.lastChild, 'Enter');
  const y = timeline.getBoundingClientRect().top + middleOf(laneOfSpan[view.selected]);
  seen.isRowInView = y > 0 && y < innerHeight && data.start[view.selected] < view.to && endOf(view.selected) >= view.from;

  seen.findingDetails = [...document.querySelectorAll('#findings button')].map((link) => (link.click(), textOf('details')));
}

addEventListener('error', (event) => seen.errors.push(event.message));
try {
  watchOneFrame();
  compareShares();
  readAxes();
  useThePointer();
  useFingersAndKeys();
} catch (error) {
  seen.errors.push(`${error} ${error.stack}`);
}
Object.assign(seen, {
  heading: textOf('command'),
  headingHeight: element('command').offsetHeight,
  totals: textOf('totals'),
  verdict: textOf('verdict'),
  failure: textOf('failure'),
  findings: textOf('findings'),
  cut: textOf('cut'),
  sites: [...element('sites').rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
  scaling: element('scaling').title,
  paper: getComputedStyle(document.body).backgroundColor,
  width: innerWidth,
  scrollsSideways: document.documentElement.scrollWidth > innerWidth,
  images: document.images.length,
  requests: performance.getEntriesByType('resource').length,
});
document.body.appendChild(document.createElement('output')).textContent = JSON.stringify(seen);
globalThis.dump?.(`<output>${JSON.stringify(seen)}</output>\n`);  // Firefox cannot print its DOM.
