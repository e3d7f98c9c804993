// What the page says about one call or message, and the tip that shows it beside the pointer.

const mostListed = 6;
const rankOf = (span) => `rank ${data.ranks[data.process[span]]}`;
const callOf = (span) => `${data.siteFunction[siteOf(span)]}(${data.labelArguments[data.label[span]]})`;
const placeOf = (span) => data.sitePlace[siteOf(span)];

function describeMessage(message) {
  const [sent, received] = [data.sendSpan[message], data.receiveSpan[message]];
  return `${size(data.bytes[message])} with tag ${data.tag[message]}, ` +
      `from ${rankOf(sent)} (${placeOf(sent)}) to rank ${data.ranks[data.receiver[message]]}` +
      (received >= 0 ? ` (${placeOf(received)})` : data.cutNote ? '' : ', never received');
}

// A line for each place at which `column` has the span.
function listFor(span, column, describe) {
  const lines = [];
  let count = 0;
  for (let at = column.indexOf(span); at >= 0; at = column.indexOf(span, at + 1)) {
    if (++count <= mostListed) {
      lines.push(describe(at));
    }
  }
  return count > mostListed ? [...lines, `and ${count - mostListed} more`] : lines;
}

function describeSpan(span) {
  const waitedFor = data.waitedFor[span] < 0 ? '' : ` for ${rankOf(data.waitedFor[span])}`;
  return [
    callOf(span),
    `${rankOf(span)}, ${placeOf(span)}`,
    (data.isStuck[span] ? 'had not returned after ' : '') + duration(data.length[span]) +
        (data.repeats[span] > 1 ? ` in ${counted(data.repeats[span], 'call')}` : '') +
        (data.waited[span] > 0 ? `, waited ${duration(data.waited[span])}${waitedFor}` : ''),
    ...listFor(span, data.completer, (at) => `completed ${callOf(data.completed[at])}, ${placeOf(data.completed[at])}`),
    ...listFor(span, data.sendSpan, (message) => `sent ${describeMessage(message)}`),
    ...listFor(span, data.receiveSpan, (message) => `received ${describeMessage(message)}`),
  ].join('\n');
}

// Shows the tip again, for when something else has come under the pointer.
let refreshTip = () => {};

// Shows `describe(x, y)` beside a mouse, wherever that is not empty.
function addTip(canvas, describe) {
  const tip = element('tip');
  canvas.addEventListener('pointerleave', () => {
    tip.hidden = true;
    refreshTip = () => {};
  });
  const follow = ({clientX, clientY, pointerType}) => {
    refreshTip = () => {
      const box = canvas.getBoundingClientRect();
      tip.textContent = pointerType === 'touch' ? '' : describe(clientX - box.left, clientY - box.top);
      tip.hidden = tip.textContent === '';
      tip.style.left = '0';
      tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
      tip.style.top = `${Math.max(0, Math.min(clientY + 16, innerHeight - tip.offsetHeight))}px`;
    };
    refreshTip();
  };
  canvas.addEventListener('pointermove', follow);
}
