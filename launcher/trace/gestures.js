// Moving about the timeline, with a mouse, fingers or keys alone.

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

function arrowAt(x, y) {
  const distance = (message) => {
    const [x0, y0, x1, y1] = endsOfArrow(message);
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1)));
    return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
  };
  return view.arrows.filter((message) => distance(message) <= 4).sort((one, other) => distance(one) - distance(other))[0];
}

// On a bar its call comes first, and between the bars an arrow.
function describePoint(x, y) {
  const number = Math.floor((y - margin.top) / view.laneHeight);
  const [span, arrow] = [spanAt(x, y), arrowAt(x, y)];
  const isOnBar = Math.abs(y - middleOf(number)) <= barHeight() / 2;
  if (arrow !== undefined && !(isOnBar && span !== undefined)) {
    return describeMessage(arrow);
  }
  const lane = lanes[number];
  const isAtEnding = lane?.ending && timeAt(x) > endOf(lane.spans.at(-1));
  return span !== undefined ? describeSpan(span) : isAtEnding ? `${lane.name} at the end of the job: ${lane.ending}` : '';
}

// Selects a call, and brings it into view.
function goToSpan(span) {
  view.selected = span;
  element('details').textContent = describeSpan(span);
  const [start, length] = [data.start[span], Math.max(data.length[span], 100)];
  const isSeen = xOf(start + length) - xOf(start) > 4 && start < view.to && start + length > view.from;
  isSeen ? zoom(1) : show(start - 4 * length, start + 5 * length);
  const y = timeline.getBoundingClientRect().top + middleOf(laneOfSpan[span]);
  if (y < 40 || y > 0.7 * innerHeight) {
    scrollBy(0, y - 0.4 * innerHeight);
  }
}

function stepSelection(laneSteps, callSteps) {
  const {selected} = view;
  let number = selected === undefined ? 0 : laneOfSpan[selected] + laneSteps;
  while (lanes[number]?.spans.length === 0) {
    number += laneSteps || 1;
  }
  const lane = lanes[number];
  if (lane) {
    const at = laneSteps === 0 && selected !== undefined ? lane.spans.indexOf(selected) + callSteps :
                                                           firstEndingAfter(lane, data.start[selected] ?? view.from);
    goToSpan(lane.spans[Math.max(0, Math.min(at, lane.spans.length - 1))]);
  }
}

addTip(timeline, describePoint);

const xIn = (event) => event.clientX - timeline.getBoundingClientRect().left;

timeline.addEventListener('wheel', (event) => {
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const showsAll = view.to - view.from >= lastEnd;
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    pan(event.deltaX * pixels);
  } else if (event.ctrlKey || event.metaKey || !(isTall() || (showsAll && event.deltaY > 0))) {
    zoom(Math.exp(event.deltaY * pixels / 400), timeAt(xIn(event)));
  } else {
    return;  // The page scrolls.
  }
  event.preventDefault();
}, {passive: false});

// Where each finger or button that is down was last.
const pointers = new Map();
let dragged = 0;
timeline.addEventListener('pointerdown', (event) => {
  pointers.set(event.pointerId, xIn(event));
  dragged = 0;
});
addEventListener('pointermove', (event) => {
  if (event.buttons !== 1 || !pointers.has(event.pointerId)) {
    return void pointers.delete(event.pointerId);
  }
  const [before, now] = [pointers.get(event.pointerId), xIn(event)];
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  const apart = (x) => Math.max(Math.abs(x - other), 20);
  other === undefined ? pan(before - now) : zoom(apart(before) / apart(now), timeAt(other));
  dragged += Math.abs(before - now);
  pointers.set(event.pointerId, now);
});
for (const end of ['pointerup', 'pointercancel']) {
  addEventListener(end, (event) => pointers.delete(event.pointerId));
}
timeline.addEventListener('click', (event) => {
  if (dragged < 5) {
    const [x, y] = [xIn(event), event.clientY - timeline.getBoundingClientRect().top];
    view.selected = spanAt(x, y);
    element('details').textContent = describePoint(x, y);
    zoom(1);
  }
});

const keys = {
  '+': element('zoom-in').onclick = () => zoom(0.5),
  '-': element('zoom-out').onclick = () => zoom(2),
  '0': element('zoom-all').onclick = timeline.ondblclick = () => show(0, firstViewEnd),
  'ArrowLeft': () => pan(-view.width / 5),
  'ArrowRight': () => pan(view.width / 5),
  'n': () => stepSelection(0, 1),
  'p': () => stepSelection(0, -1),
};
addEventListener('keydown', (event) => event.ctrlKey || event.metaKey || event.defaultPrevented || keys[event.key]?.());
timeline.addEventListener('keydown', (event) => {
  if (event.key === 'ArrowUp' || event.key === 'ArrowDown') {
    event.preventDefault();
    stepSelection(event.key === 'ArrowUp' ? -1 : 1, 0);
  }
});
addEventListener('resize', element('shows-path').onchange = () => zoom(1));
