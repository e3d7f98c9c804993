
// The timeline. What a frame draws depends on the pixels in view, not on the calls behind them.

const timeline = element('timeline');
const margin = {left: 76, top: 26};
const mostArrows = 1200;
const mostBands = 200;
const view = {from: 0, to: firstViewEnd, width: 1, laneHeight: 1, chosenSite: -1};

const xOf = (time) => margin.left + (time - view.from) / (view.to - view.from) * view.width;
const timeAt = (x) => view.from + (x - margin.left) / view.width * (view.to - view.from);
const middleOf = (lane) => margin.top + (lane + 0.5) * view.laneHeight;
const barHeight = () => view.laneHeight * (view.laneHeight > 20 ? 0.46 : 0.72);
// Far outside the canvas, coordinates lose their precision.
const nearX = (time) => Math.max(margin.left - 2, Math.min(xOf(time), margin.left + view.width + 2));

function drawAxes(pen, height) {
  const rough = (view.to - view.from) * 120 / view.width;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const [unit, name] = [[1e9, 's'], [1e6, 'ms'], [1e3, '\u00b5s'], [1, 'ns']].find(
      ([unit]) => unit <= Math.max(view.to, 1));
  const decimals = Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9));
  for (let tick = Math.ceil(view.from / step); tick * step <= view.to; tick++) {
    const x = Math.round(xOf(tick * step));
    pen.fillStyle = colours.rule;
    pen.fillRect(x, 4, 1, height);
    pen.fillStyle = colours.faint;
    pen.fillText(`${(tick * step / unit).toFixed(decimals)} ${name}`, x + 5, 12);
  }
  const every = 2 ** Math.ceil(Math.log2(Math.max(1, 16 / view.laneHeight)));
  pen.fillStyle = colours.ink;
  for (let lane = 0; lane < lanes.length; lane += every) {
    pen.fillText(lanes[lane].name, 0, middleOf(lane));
  }
}

// A band joins the calls of one collective: their starts on its left, their ends on its right.
function drawBands(pen) {
  const visible = bands.filter((band) => band.to >= view.from && band.from <= view.to);
  if (visible.length > mostBands) {
    return;
  }
  pen.fillStyle = colours.collective;
  pen.globalAlpha = 0.16;
  const half = barHeight() / 2;
  for (const {spans} of visible) {
    pen.beginPath();
    for (const span of spans) {
      pen.lineTo(nearX(data.start[span]), middleOf(laneOfSpan[span]) - half);
      pen.lineTo(nearX(data.start[span]), middleOf(laneOfSpan[span]) + half);
    }
    for (const span of [...spans].reverse()) {
      pen.lineTo(nearX(endOf(span)), middleOf(laneOfSpan[span]) + half);
      pen.lineTo(nearX(endOf(span)), middleOf(laneOfSpan[span]) - half);
    }
    pen.fill();
  }
  pen.globalAlpha = 1;
}

function colourOf(span) {
  return data.isStuck[span] ? colours.stuck : data.band[span] >= 0 ? colours.collective : colours.call;
}

function drawSpan(pen, span, top, height) {
  const left = nearX(data.start[span]);
  const width = Math.max(nearX(endOf(span)) - left, 1.5);
  const waitedWidth = data.isStuck[span] ? 0 : nearX(data.start[span] + data.waited[span]) - left;
  pen.globalAlpha = view.chosenSite < 0 || view.chosenSite === siteOf(span) ? 1 : 0.2;
  pen.fillStyle = colourOf(span);
  pen.fillRect(left, top, width, height);
  if (waitedWidth > 1.5) {
    const edge = height > 12 ? 1 : 0;
    pen.fillStyle = colours.waiting;
    pen.fillRect(left + edge, top + edge, Math.min(waitedWidth, width - 1) - edge, height - 2 * edge);
  }
  if (height >= 14 && width > 30) {
    // The name stands in the wider of the two parts, if it fits.
    const isOnWait = waitedWidth > width / 2;
    const full = data.siteFunction[siteOf(span)];
    const room = (isOnWait ? waitedWidth : width - waitedWidth) - 8;
    const name = [full, full.slice(4), ''].find((words) => pen.measureText(words).width <= room);
    pen.fillStyle = isOnWait ? colours.ink : 'white';
    pen.fillText(name, left + 5 + (isOnWait ? 0 : waitedWidth), top + height / 2 + 1);
  }
  pen.globalAlpha = 1;
}

// Calls that share a few pixels become one column, filled by their share of its time.
function drawLane(pen, lane, number) {
  const {spans, timeBefore, waitedBefore} = lane;
  const height = barHeight();
  const top = middleOf(number) - height / 2;
  const columnWidth = Math.max(2, Math.ceil(lanes.length / 16));
  const columnTime = timeAt(columnWidth) - timeAt(0);
  for (let at = firstEndingAfter(lane, view.from);
       at < spans.length && data.start[spans[at]] <= view.to;) {
    const left = Math.floor(xOf(data.start[spans[at]]) / columnWidth) * columnWidth;
    const next = firstEndingAfter(lane, timeAt(left + columnWidth), at);
    const isShortBurst = firstEndingAfter(lane, timeAt(left + 8 * columnWidth), next) - at < 8;
    if (next - at < 3 || isShortBurst) {
      drawSpan(pen, spans[at++], top, height);
      continue;
    }
    // The calls that cross the column's edges belong to it too, if they are as short.
    const end = next < spans.length && data.length[spans[next]] < columnTime / 2 &&
            xOf(data.start[spans[next]]) < left + columnWidth ? next + 1 : next;
    const share = (before) => height * Math.min(1, (before[end] - before[at]) / columnTime);
    const busy = Math.max(share(timeBefore), height / 8);
    pen.globalAlpha = view.chosenSite < 0 ? 1 : 0.2;
    pen.fillStyle = colourOf(spans[at]);
    pen.fillRect(left, top + height - busy, columnWidth, busy);
    pen.fillStyle = colours.waiting;
    pen.fillRect(left, top + height - busy, columnWidth, share(waitedBefore));
    pen.globalAlpha = 1;
    at = end;
  }
}

function traceArrow(pen, message, headLength) {
  const received = data.receiveSpan[message];
  const from = laneOfSpan[data.sendSpan[message]];
  const to = received < 0 ? laneOfProcess[data.receiver[message]] : laneOfSpan[received];
  const edge = (Math.sign(to - from) || -1) * barHeight() / 2;
  const [x0, y0] = [xOf(sentAt[message]), middleOf(from) + edge];
  const x1 = xOf(receivedAt[message]) + (received < 0 ? 24 : 0);
  const y1 = middleOf(to) - (to === from ? -edge : edge);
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
  element('thinning').textContent = isCrowded ?
      `zoom in to see ${counted(visible.length, 'message')}` : 'scroll to zoom, drag to pan';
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

function drawTimeline() {
  const room = Math.max(360, 0.62 * innerHeight);
  view.width = timeline.clientWidth - margin.left;
  view.laneHeight = Math.max(Math.min(5, 4096 / lanes.length), Math.min(64, room / lanes.length));
  const height = margin.top + lanes.length * view.laneHeight + 4;
  const pen = penFor(timeline, timeline.clientWidth, height);
  drawAxes(pen, height);
  pen.rect(margin.left, 0, view.width, height);
  pen.clip();
  pen.fillStyle = colours.computing;
  lanes.forEach(({spans}, number) => {
    if (spans.length > 0) {
      const left = nearX(data.start[spans[0]]);
      pen.fillRect(left, middleOf(number) - barHeight() / 2, nearX(endOf(spans.at(-1))) - left, barHeight());
    }
  });
  drawBands(pen);
  lanes.forEach((lane, number) => drawLane(pen, lane, number));
  drawArrows(pen);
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

function zoom(factor, centre = (view.from + view.to) / 2) {
  show(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);
}

function pan(pixels) {
  const shift = timeAt(pixels) - timeAt(0);
  show(view.from + shift, view.to + shift);
}

// The call under a point, or the nearest within a few pixels.
function spanAt(x, y) {
  const lane = lanes[Math.floor((y - margin.top) / view.laneHeight)];
  if (!lane || x < margin.left) {
    return undefined;
  }
  const at = firstEndingAfter(lane, timeAt(x));
  const distance = (span) => Math.max(xOf(data.start[span]) - x, x - xOf(endOf(span)), 0);
  return lane.spans.slice(Math.max(at - 1, 0), at + 1)
      .filter((span) => distance(span) <= 4)
      .sort((one, other) => distance(one) - distance(other))[0];
}

addTip(timeline, (x, y) => {
  const span = spanAt(x, y);
  return span === undefined ? '' : describeSpan(span);
});

timeline.addEventListener('wheel', (event) => {
  event.preventDefault();
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    pan(event.deltaX * pixels);
  } else {
    const x = event.clientX - timeline.getBoundingClientRect().left;
    zoom(Math.exp(event.deltaY * pixels / 400), timeAt(x));
  }
}, {passive: false});

let draggedFrom;
timeline.addEventListener('pointerdown', (event) => draggedFrom = event.clientX);
addEventListener('pointermove', (event) => {
  if (event.buttons !== 1) {
    draggedFrom = undefined;
  } else if (draggedFrom !== undefined) {
    pan(draggedFrom - event.clientX);
    draggedFrom = event.clientX;
  }
});

const keys = {
  '+': element('zoom-in').onclick = () => zoom(0.5),
  '-': element('zoom-out').onclick = () => zoom(2),
  '0': element('zoom-all').onclick = timeline.ondblclick = () => show(0, firstViewEnd),
  'ArrowLeft': () => pan(-view.width / 5),
  'ArrowRight': () => pan(view.width / 5),
};
addEventListener('keydown', (event) => event.ctrlKey || event.metaKey || keys[event.key]?.());
addEventListener('resize', () => zoom(1));
