// The columns that json.cpp wrote, arranged for drawing. A span is one call; times are nanoseconds.
'use strict';

const element = (id) => document.getElementById(id);
const data = JSON.parse(element('data').textContent);
const endOf = (span) => data.start[span] + data.length[span];
const siteOf = (span) => data.labelSite[data.label[span]];
const colours = {};

function readColours() {
  const style = getComputedStyle(document.body);
  for (const name of 'paper ink faint rule tint computing call collective waiting stuck path'.split(' ')) {
    colours[name] = style.getPropertyValue(`--${name}`).trim();
  }
}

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

const percent = (part, whole) => `${whole > 0 ? Math.round(100 * part / whole) : 0}%`;

// What a span's time counts as, once it has waited.
const kinds = ['waiting', 'call', 'collective', 'stuck'];
const kindOf = (span) => data.isStuck[span] ? 3 : data.band[span] >= 0 ? 2 : 1;
const waitOf = (span) => data.isStuck[span] ? 0 : data.waited[span];

// A lane for each rank, and one more for each further thread that called MPI. The running sums give
// the time of each kind in any stretch, however many calls it has.
const lanes = [];
const laneOfSpan = new Int32Array(data.start.length);
const laneOfProcess = [];
{
  const threads = data.ranks.map(() => [[]]);
  data.process.forEach((process, span) => (threads[process][data.thread[span]] ??= []).push(span));
  threads.forEach((own, process) => {
    laneOfProcess.push(lanes.length);
    own.forEach((spans, thread) => {
      const before = kinds.map(() => new Float64Array(spans.length + 1));
      spans.forEach((span, at) => {
        laneOfSpan[span] = lanes.length;
        before.forEach((sums) => sums[at + 1] = sums[at]);
        before[0][at + 1] += waitOf(span);
        before[kindOf(span)][at + 1] += data.length[span] - waitOf(span);
      });
      const ending = thread === 0 ? data.endedHow[data.endedProcess.indexOf(process)] : undefined;
      const start = data.start[spans[0]] ?? 0;
      const end = ending ? data.end : spans.length > 0 ? endOf(spans.at(-1)) : 0;
      const name = thread === 0 ? `rank ${data.ranks[process]}` : `thread ${thread}`;
      lanes.push({name, spans, before, start, end, ending});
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

// The time of each kind in a lane, from its start up to `time`.
function timesUntil(lane, time) {
  const at = firstEndingAfter(lane, time);
  const times = lane.before.map((sums) => sums[at]);
  const span = lane.spans[at];
  if (span !== undefined && data.start[span] < time) {
    const waited = Math.min(time - data.start[span], waitOf(span));
    times[0] += waited;
    times[kindOf(span)] += time - data.start[span] - waited;
  }
  return times;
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
const lastEnd = lanes.reduce((last, lane) => Math.max(last, lane.end), 1);
// A stuck call lasts until the launcher ends the job, which would squeeze all else to nothing.
const lastAction = data.start.reduce(
    (last, start, span) => Math.max(last, data.isStuck[span] ? start : endOf(span)), 1);
const firstViewEnd = data.endedHow.length > 0 ? lastEnd : Math.min(lastEnd, 1.3 * lastAction);

const sentAt = Float64Array.from(data.sendSpan, (span) => data.start[span]);
const receivedAt = Float64Array.from(
    data.receiveSpan,
    (span, message) => span < 0 ? sentAt[message] :
        data.isStuck[span]      ? Math.max(sentAt[message], data.start[span]) :
                                  endOf(span));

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
