// The columns that json.cpp wrote, arranged for drawing. A span is one call; times are nanoseconds.
'use strict';

const element = (id) => document.getElementById(id);
const data = JSON.parse(element('data').textContent);
const endOf = (span) => data.start[span] + data.length[span];
const siteOf = (span) => data.labelSite[data.label[span]];
const colours = Object.fromEntries(
    ['ink', 'faint', 'rule', 'computing', 'call', 'collective', 'waiting', 'stuck'].map(
        (name) => [name, getComputedStyle(document.body).getPropertyValue(`--${name}`)]));

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) {
    value /= step;
  }
  return `${Number(value.toPrecision(value >= 1000 ? 4 : 3))} ${units[unit]}`;
}

const duration = (time) => scaled(time, 1000, ['ns', '\u00b5s', 'ms', 's']);
const size = (bytes) => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
const counted = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

// A lane for each rank, and one more for each further thread that called MPI. The running sums let
// any stretch of calls be drawn as one, in constant time.
const lanes = [];
const laneOfSpan = new Int32Array(data.start.length);
const laneOfProcess = [];
{
  const threads = data.ranks.map(() => [[]]);
  data.process.forEach((process, span) => (threads[process][data.thread[span]] ??= []).push(span));
  threads.forEach((own, process) => {
    laneOfProcess.push(lanes.length);
    own.forEach((spans, thread) => {
      const timeBefore = new Float64Array(spans.length + 1);
      const waitedBefore = new Float64Array(spans.length + 1);
      spans.forEach((span, at) => {
        laneOfSpan[span] = lanes.length;
        timeBefore[at + 1] = timeBefore[at] + data.length[span];
        waitedBefore[at + 1] = waitedBefore[at] + data.waited[span];
      });
      const name = thread === 0 ? `rank ${data.ranks[process]}` : `thread ${thread}`;
      lanes.push({name, spans, timeBefore, waitedBefore});
    });
  });
}

// The position in a lane of the first span that ends after `time`.
function firstEndingAfter(lane, time, low = 0) {
  for (let high = lane.spans.length; low < high;) {
    const middle = (low + high) >> 1;
    if (endOf(lane.spans[middle]) > time) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

const bands = [];
data.band.forEach((number, span) => {
  if (number >= 0) {
    const band = bands[number] ??= {from: Infinity, to: 0, spans: []};
    band.from = Math.min(band.from, data.start[span]);
    band.to = Math.max(band.to, endOf(span));
    band.spans.push(span);
  }
});

const hasStuck = data.isStuck.includes(1);
const lastEnd = data.start.reduce((last, _, span) => Math.max(last, endOf(span)), 1);
// A stuck call lasts until the launcher ends the job, which would squeeze all else to nothing.
const lastAction = data.start.reduce(
    (last, start, span) => Math.max(last, data.isStuck[span] ? start : endOf(span)), 1);
const firstViewEnd = Math.min(lastEnd, 1.3 * lastAction);

const sentAt = Float64Array.from(data.sendSpan, (span) => data.start[span]);
const receivedAt = Float64Array.from(
    data.receiveSpan,
    (span, message) => span < 0 ? sentAt[message] :
        data.isStuck[span]      ? Math.max(sentAt[message], data.start[span]) :
                                  endOf(span));

function describeSpan(span) {
  const site = siteOf(span);
  const waitedFor = data.waitedFor[span] < 0 ? '' : ` for rank ${data.ranks[data.waitedFor[span]]}`;
  return [
    `${data.siteFunction[site]}(${data.labelArguments[data.label[span]]})`,
    `rank ${data.ranks[data.process[span]]}, ${data.sitePlace[site]}`,
    (data.isStuck[span] ? 'had not returned after ' : '') + duration(data.length[span]) +
        (data.repeats[span] > 1 ? ` in ${counted(data.repeats[span], 'call')}` : '') +
        (data.waited[span] > 0 ? `, waited ${duration(data.waited[span])}${waitedFor}` : ''),
  ].join('\n');
}

// Sizes a canvas in CSS pixels, and returns a pen that draws in them.
function penFor(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '13px system-ui, sans-serif';
  pen.textBaseline = 'middle';
  return pen;
}

// Shows `describe(x, y)` beside the pointer, wherever that is not empty.
function addTip(canvas, describe) {
  const tip = element('tip');
  canvas.addEventListener('pointerleave', () => tip.hidden = true);
  canvas.addEventListener('pointermove', ({clientX, clientY}) => {
    const box = canvas.getBoundingClientRect();
    tip.textContent = describe(clientX - box.left, clientY - box.top);
    tip.hidden = tip.textContent === '';
    tip.style.left = '0';
    tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
    tip.style.top = `${Math.min(clientY + 16, innerHeight - tip.offsetHeight)}px`;
  });
}
