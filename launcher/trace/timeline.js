// The timeline. What a frame draws depends on the pixels in view, not on the calls behind them.

const timeline = element('timeline');
const margin = {left: 76, top: 26};
const mostArrows = 1200;
const mostBands = 200;
const view = {from: 0, to: firstViewEnd, width: 1, laneHeight: 1, chosenSpans: [], selected: undefined, arrows: []};

const xOf = (time) => margin.left + (time - view.from) / (view.to - view.from) * view.width;
const timeAt = (x) => view.from + (x - margin.left) / view.width * (view.to - view.from);
const middleOf = (lane) => margin.top + (lane + 0.5) * view.laneHeight;
const barHeight = () => Math.max(1, Math.round(view.laneHeight * (view.laneHeight > 20 ? 0.46 : 0.72)));
const topOf = (lane) => Math.round(middleOf(lane) - barHeight() / 2);
// Far outside the canvas, coordinates lose their precision.
const nearX = (time) => Math.max(margin.left - 2, Math.min(xOf(time), margin.left + view.width + 2));

function drawAxes(pen, height) {
  // A step is up to 2.5 times this. Even a narrow page needs three, for two labels to fit.
  const rough = (view.to - view.from) * Math.min(110 / view.width, 1 / 7.5);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  // At deep zoom the ticks count from the first one, which alone has all its digits.
  const first = Math.ceil(view.from / step) * step;
  const origin = view.from > 100 * step ? first : 0;
  const inUnitOf = (largest, time) => {
    const [unit, name] = [[1e9, 's'], [1e6, 'ms'], [1e3, '\u00b5s'], [1, 'ns']].find(([unit]) => unit <= Math.max(largest, 1));
    return `${(time / unit).toFixed(Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9)))} ${name}`;
  };
  let freeFrom = 0;
  for (let tick = 0; first + tick * step <= view.to; tick++) {
    const time = first + tick * step;
    const x = Math.round(xOf(time));
    const label = origin > 0 && tick > 0 ? `+${inUnitOf(view.to - origin, time - origin)}` : inUnitOf(view.to, time);
    const width = pen.measureText(label).width;
    const left = x + 5 + width <= margin.left + view.width ? x + 5 : x - 5 - width;
    pen.fillStyle = colours.rule;
    pen.fillRect(x, 4, 1, height);
    if (left >= freeFrom) {
      pen.fillStyle = colours.faint;
      pen.fillText(label, left, 12);
      freeFrom = left + width + 8;
    }
  }
  const every = 2 ** Math.ceil(Math.log2(Math.max(1, 16 / view.laneHeight)));
  pen.fillStyle = colours.ink;
  for (let lane = 0; lane < lanes.length; lane += every) {
    pen.fillText(lanes[lane].name, 0, middleOf(lane));
  }
}

// A band joins the calls of one collective, in the gaps between lanes that both made it.
function drawBands(pen) {
  const visible = bands.filter((band) => band.to >= view.from && band.from <= view.to);
  pen.fillStyle = colours.collective;
  pen.globalAlpha = 0.18;
  for (const {spans} of visible.length > mostBands ? [] : visible) {
    pen.beginPath();
    spans.slice(1).forEach((lower, at) => {
      const [upper, lane] = [spans[at], laneOfSpan[lower]];
      if (laneOfSpan[upper] === lane - 1) {
        pen.moveTo(nearX(data.start[upper]), topOf(lane - 1) + barHeight());
        pen.lineTo(nearX(endOf(upper)), topOf(lane - 1) + barHeight());
        pen.lineTo(nearX(endOf(lower)), topOf(lane));
        pen.lineTo(nearX(data.start[lower]), topOf(lane));
      }
    });
    pen.fill();
  }
  pen.globalAlpha = 1;
}

// Each column of a lane is filled by the shares of its time. What rounding to whole pixels leaves
// over passes to the next column, so the areas are true at every zoom.
function drawShares(pen, lane, top, columnWidth) {
  const height = barHeight();
  const owed = kinds.map(() => 0);
  const right = Math.min(margin.left + view.width, xOf(lane.end));
  let x = Math.max(margin.left, Math.floor(xOf(lane.start)));
  let [before, run] = [timesUntil(lane, timeAt(x)), {left: x, parts: []}];
  const paintRun = () => {
    let bottom = top + height;
    run.parts.forEach((part, kind) => {
      if (part > 0) {
        pen.fillStyle = colours[kinds[kind]];
        pen.fillRect(run.left, bottom -= part, x - run.left, part);
      }
    });
  };
  for (; x < right; x += columnWidth) {
    const after = timesUntil(lane, timeAt(x + columnWidth));
    let room = height;
    const parts = after.map((time, kind) => {
      owed[kind] += (time - before[kind]) * height * view.width / (view.to - view.from) / columnWidth;
      const part = Math.max(0, Math.min(room, Math.round(owed[kind])));
      [owed[kind], room] = [owed[kind] - part, room - part];
      return part;
    });
    if (parts.some((part, kind) => part !== run.parts[kind])) {
      paintRun();
      run = {left: x, parts};
    }
    before = after;
  }
  paintRun();
}

// A name in the wider of a call's two parts, if it fits. A call too short to see gets a tick.
function annotateSpan(pen, span, top) {
  const left = nearX(data.start[span]);
  const width = nearX(endOf(span)) - left;
  const waitedWidth = nearX(data.start[span] + waitOf(span)) - left;
  pen.fillStyle = colours[kinds[kindOf(span)]];
  pen.fillRect(nearX(endOf(span)) - 1, top - 3, 1, 3);
  const isOnWait = waitedWidth > width / 2;
  const room = (isOnWait ? waitedWidth : width - waitedWidth) - 8;
  if (barHeight() >= 14 && room > 20) {
    const full = data.siteFunction[siteOf(span)];
    const name = [full, full.slice(4), ''].find((words) => pen.measureText(words).width <= room);
    pen.fillStyle = isOnWait ? '#1d2733' : 'white';
    pen.fillText(name, left + 5 + (isOnWait ? 0 : waitedWidth), top + barHeight() / 2 + 1);
  }
}

function drawLane(pen, lane, number) {
  const top = topOf(number);
  const [first, last] = [view.from, view.to].map((time) => firstEndingAfter(lane, time));
  const isSparse = last - first < view.width / 6;
  pen.fillStyle = colours.computing;
  pen.fillRect(nearX(lane.start), top, nearX(lane.end) - nearX(lane.start), barHeight());
  drawShares(pen, lane, top, Math.max(isSparse ? 1 : 2, Math.ceil(lanes.length / 64)));
  for (const span of isSparse && view.laneHeight > 10 ? lane.spans.slice(first, last + 1) : []) {
    annotateSpan(pen, span, top);
  }
  if (lane.ending) {
    const x = Math.min(xOf(lane.end), margin.left + view.width + 8);
    pen.fillStyle = colours.stuck;
    pen.fillRect(x - 4, top - 3, 4, barHeight() + 6);
    if (barHeight() >= 12 && lane.end <= view.to) {
      pen.fillText(lane.ending, x - 10 - pen.measureText(lane.ending).width, middleOf(number));
    }
  }
}

// One mark for all that share a pixel.
function drawMarks(pen, count, spanAt, startAt, endAt, mark) {
  const paintedUntil = [];
  for (let at = 0; at < count; at++) {
    if (endAt(at) >= view.from && startAt(at) <= view.to) {
      const lane = laneOfSpan[spanAt(at)];
      const left = Math.floor(nearX(startAt(at)));
      const right = Math.max(left + 1, Math.ceil(nearX(endAt(at))));
      if (!(paintedUntil[lane] >= right)) {
        paintedUntil[lane] = right;
        mark(left, right - left, topOf(lane));
      }
    }
  }
}

function drawHighlights(pen) {
  const thickness = view.laneHeight > 10 ? 3 : 1;
  pen.fillStyle = colours.path;
  drawMarks(pen, element('shows-path').checked ? data.pathSpan.length : 0, (at) => data.pathSpan[at],
            (at) => data.pathStart[at], (at) => data.pathEnd[at],
            (left, width, top) => pen.fillRect(left, top + barHeight(), width, thickness));
  pen.strokeStyle = colours.ink;
  for (const [spans, lineWidth] of [[view.chosenSpans, 1], [view.selected === undefined ? [] : [view.selected], 3]]) {
    pen.lineWidth = lineWidth;
    drawMarks(pen, spans.length, (at) => spans[at], (at) => data.start[spans[at]], (at) => endOf(spans[at]),
              (left, width, top) => pen.strokeRect(left - 0.5, top - 1.5, width + 1, barHeight() + 3));
  }
  pen.lineWidth = 1;
}

function endsOfArrow(message) {
  const received = data.receiveSpan[message];
  const from = laneOfSpan[data.sendSpan[message]];
  const to = received < 0 ? laneOfProcess[data.receiver[message]] : laneOfSpan[received];
  const edge = (Math.sign(to - from) || -1) * barHeight() / 2;
  const [x0, y0] = [xOf(sentAt[message]), middleOf(from) + edge];
  const x1 = xOf(receivedAt[message]) + (received < 0 ? 24 : 0);
  const y1 = middleOf(to) - (to === from ? -edge : edge);
  return [x0, y0, x1, y1];
}

function traceArrow(pen, message, headLength) {
  const [x0, y0, x1, y1] = endsOfArrow(message);
  const angle = Math.atan2(y1 - y0, x1 - x0);
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
  for (const side of headLength > 0 ? [-0.4, 0.4] : []) {
    pen.moveTo(x1 - headLength * Math.cos(angle + side), y1 - headLength * Math.sin(angle + side));
    pen.lineTo(x1, y1);
  }
}

function drawArrows(pen) {
  const visible = [];
  for (let message = 0; message < sentAt.length; message++) {
    if (sentAt[message] <= view.to && receivedAt[message] >= view.from) {
      visible.push(message);
    }
  }
  const lost = data.cutNote ? [] : visible.filter((message) => data.receiveSpan[message] < 0);
  const isCrowded = visible.length > mostArrows;
  view.arrows = isCrowded ? lost.slice(0, mostArrows) : visible;
  element('thinning').textContent = isCrowded ? `zoom in to see ${counted(visible.length, 'message')}` :
      `${isTall() ? 'Ctrl and wheel' : 'wheel'} or pinch to zoom, drag to pan, n and p for calls`;
  const stroke = (messages, colour, alpha) => {
    pen.strokeStyle = colour;
    pen.globalAlpha = alpha;
    for (const message of messages) {
      pen.beginPath();
      traceArrow(pen, message, Math.min(8, view.laneHeight / 3));
      pen.stroke();
    }
  };
  if (!isCrowded) {
    const received = visible.filter((message) => data.receiveSpan[message] >= 0);
    stroke(received, colours.ink, Math.max(0.3, Math.min(0.8, 100 / visible.length)));
  }
  pen.setLineDash([5, 2]);
  pen.lineWidth = 1.5;
  stroke(lost.slice(0, mostArrows), colours.stuck, 1);
}

// Then the wheel is needed for scrolling.
const isTall = () => timeline.clientHeight > 0.8 * innerHeight;

function drawTimeline() {
  const room = Math.max(360, 0.62 * innerHeight);
  view.width = timeline.clientWidth - margin.left;
  view.laneHeight = Math.max(Math.min(5, 4096 / lanes.length), Math.min(64, room / lanes.length));
  const height = margin.top + lanes.length * view.laneHeight + 4;
  const pen = penFor(timeline, timeline.clientWidth, height);
  drawAxes(pen, height);
  pen.rect(margin.left, 0, view.width, height);
  pen.clip();
  drawBands(pen);
  lanes.forEach((lane, number) => drawLane(pen, lane, number));
  drawHighlights(pen);
  drawArrows(pen);
  refreshTip();
}

let frame = 0;

function show(from, to) {
  const shortest = 200;
  const length = Math.min(Math.max(to - from, shortest), lastEnd);
  view.from = Math.max(0, Math.min(to - from < shortest ? view.from : from, lastEnd - length));
  view.to = view.from + length;
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(drawTimeline);
}
