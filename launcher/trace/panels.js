// The heading, the charts and the tables. All that the program named is set as text, never as HTML.

function fillHeading() {
  const calls = data.siteCalls.reduce((sum, count) => sum + count, 0);
  document.title = `${data.command}: MPI timeline`;
  element('command').textContent = data.command;
  element('totals').textContent = [
    counted(data.ranks.length, 'rank'), duration(lastEnd) + (data.isSimulated ? ' of simulated time' : ''), counted(calls, 'call'),
    counted(data.bytes.length, 'message'),
  ].join(' \u00b7 ');
  element('failure').textContent = data.failure;
  element('cut').textContent = [data.cutNote, data.crowdedNote].filter(Boolean).join('\n');
  element('verdict').textContent = [data.efficiency.replaceAll(' x ', ' \u00d7 '), data.culprit].filter(Boolean).join('; ');
  data.finding.forEach((words, finding) => {
    const add = (tag, text) => Object.assign(element('findings').appendChild(document.createElement(tag)), {textContent: text});
    add('pre', words);
    for (const span of data.findingSpans[finding].slice(0, 2 * mostListed)) {
      add('button', `${data.siteFunction[siteOf(span)]} on ${rankOf(span)}, ${placeOf(span)}`).onclick = () => goToSpan(span);
    }
  });
  element('stuck-key').hidden = !hasStuck && (data.cutNote !== '' || !data.receiveSpan.includes(-1));
}

function drawHeatMap() {
  const [side, edge] = [232, 44];
  const count = data.ranks.length;
  const cell = side / count;
  const totals = new Map();
  let most = 0;
  data.bytes.forEach((bytes, message) => {
    const pair = data.process[data.sendSpan[message]] * count + data.receiver[message];
    totals.set(pair, (totals.get(pair) ?? 0) + bytes);
    most = Math.max(most, totals.get(pair));
  });

  const canvas = element('heat');
  const pen = penFor(canvas, edge + side + 8, edge + side + 26);
  pen.fillStyle = colours.tint;
  pen.fillRect(edge, edge, side, side);
  pen.fillStyle = colours.call;
  const drawn = cell > 8 ? cell - 1 : Math.max(cell, 1);
  for (const [pair, bytes] of totals) {
    pen.globalAlpha = 0.15 + 0.85 * bytes / Math.max(most, 1);
    pen.fillRect(edge + pair % count * cell, edge + Math.floor(pair / count) * cell, drawn, drawn);
  }
  pen.globalAlpha = 1;
  pen.fillStyle = colours.faint;
  pen.textAlign = 'center';
  for (let rank = 0; rank < count; rank += 2 ** Math.ceil(Math.log2(Math.max(1, count / 8)))) {
    pen.fillText(data.ranks[rank], edge + (rank + 0.5) * cell, edge - 10);
    pen.fillText(data.ranks[rank], edge - 14, edge + (rank + 0.5) * cell);
  }
  pen.fillText('to rank', edge + side / 2, 12);
  pen.fillText(totals.size > 0 ? `darkest: ${size(most)}` : 'no point-to-point messages',
               edge + side / 2, edge + side + 16);
  pen.rotate(-Math.PI / 2);
  pen.fillText('from rank', -edge - side / 2, 8);

  const pairAt = (x, y) => [y, x].map((along) => Math.floor((along - edge) / cell));
  const describe = ([from, to]) => from in data.ranks && to in data.ranks ?
      `rank ${data.ranks[from]} to rank ${data.ranks[to]}: ${size(totals.get(from * count + to) ?? 0)}` : '';
  let chosen = [0, 0];
  const choose = (pair) => {
    chosen = pair.map((rank) => Math.max(0, Math.min(rank, count - 1)));
    element('heat-details').textContent = describe(chosen);
  };
  addTip(canvas, (x, y) => describe(pairAt(x, y)));
  canvas.onclick = (event) => choose(pairAt(event.offsetX, event.offsetY));
  canvas.onkeydown = (event) => {
    const move = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
    if (move) {
      event.preventDefault();
      choose([chosen[0] + move[0], chosen[1] + move[1]]);
    }
  };
}

// On logarithmic axes, beside the ideal line.
function drawScaling() {
  const [side, edge] = [232, 44];
  const ranks = data.scalingRanks;
  const speedUps = data.scalingTime.map((time) => ranks[0] * data.scalingTime[0] / time);
  const [low, high] = [Math.min(ranks[0], ...speedUps), Math.max(ranks.at(-1), ...speedUps)];
  const along = (value) => side * Math.log(value / low) / (Math.log(high / low) || 1);
  const pointOf = (count, speedUp) => [edge + along(count), 12 + side - along(speedUp)];
  const pen = penFor(element('scaling'), edge + side + 16, side + 58);
  pen.textAlign = 'center';
  let freeFrom = 0;
  for (const count of ranks) {
    const [x, y] = pointOf(count, count);
    if (x >= freeFrom) {
      pen.fillStyle = colours.rule;
      pen.fillRect(x, 12, 1, side);
      pen.fillRect(edge, y, side, 1);
      pen.fillStyle = colours.faint;
      pen.fillText(count, x, side + 28);
      pen.fillText(count, edge - 20, y);
      freeFrom = x + 26;
    }
  }
  pen.fillStyle = colours.faint;
  pen.fillText('ranks; dashed: ideal', edge + side / 2, side + 48);
  for (const [values, colour, dashes] of [[ranks, colours.faint, [4, 4]], [speedUps, colours.call, []]]) {
    pen.beginPath();
    pen.setLineDash(dashes);
    [pen.strokeStyle, pen.lineWidth] = [colour, 2];
    ranks.forEach((count, at) => pen.lineTo(...pointOf(count, values[at])));
    pen.stroke();
  }
  pen.fillStyle = colours.call;
  ranks.forEach((count, at) => pen.fillRect(...pointOf(count, speedUps[at]).map((place) => place - 3), 6, 6));
  element('scaling').ariaLabel = element('scaling').title = ranks.map(
      (count, at) => `${counted(count, 'rank')}: ${duration(data.scalingTime[at])}, speed-up ${speedUps[at].toFixed(2)}`).join('\n');
}

// Outlines the site's calls, and goes to its longest.
function chooseSite(site, row) {
  const wasChosen = row.classList.contains('chosen');
  document.querySelector('.chosen')?.classList.remove('chosen');
  row.classList.toggle('chosen', !wasChosen);
  view.chosenSpans = wasChosen ? [] : [...data.label.keys()].filter((span) => siteOf(span) === site);
  if (view.chosenSpans.length > 0) {
    goToSpan(view.chosenSpans.reduce((best, span) => data.length[span] > data.length[best] ? span : best));
  } else {
    zoom(1);
  }
}

function onChoosing(row, act) {
  row.tabIndex = 0;
  row.onclick = act;
  row.onkeydown = (event) => event.key === 'Enter' && act();
}

// `fill(row, item)` makes each row. Those past the first few hundred are made on request.
function fillTable(id, items, fill, from = 0) {
  const mostRows = 200;
  for (const item of items.slice(from, from + mostRows)) {
    fill(element(id).insertRow(), item);
  }
  if (items.length > from + mostRows) {
    const more = element(id).insertRow();
    Object.assign(more.insertCell(), {colSpan: 4, textContent: `show more (${items.length - from - mostRows} left)`});
    onChoosing(more, () => {
      more.remove();
      fillTable(id, items, fill, from + mostRows);
    });
  }
}

const fillCells = (row, cells) => cells.forEach((words) => row.insertCell().textContent = words);

function fillTables() {
  const sites = [...data.siteTime.keys()].sort((a, b) => data.siteTime[b] - data.siteTime[a]);
  fillTable('sites', sites, (row, site) => {
    const [time, waited, bytes] = [data.siteTime[site], data.siteWaited[site], data.siteBytes[site]];
    fillCells(row, [data.siteFunction[site], data.sitePlace[site], data.siteCalls[site].toLocaleString('en'),
                    duration(time), waited > 0 ? duration(waited) : '', bytes > 0 ? size(bytes) : '']);
    const bar = Object.assign(row.insertCell(), {className: 'bar'}).appendChild(document.createElement('div'));
    bar.style.width = percent(time, data.siteTime[sites[0]]);
    bar.appendChild(document.createElement('div')).style.width = percent(waited, time);
    onChoosing(row, () => chooseSite(site, row));
  });
  const pathTime = data.shareTime.reduce((sum, time) => sum + time, 0);
  element('path-panel').hidden = element('shows-path').parentNode.hidden = pathTime === 0;
  fillTable('path', [...data.shareSite.entries()], (row, [at, site]) => {
    fillCells(row, [`${data.shareIsComputing[at] ? 'computing before' : 'in'} ${data.siteFunction[site]}`,
                    data.sitePlace[site], duration(data.shareTime[at]), percent(data.shareTime[at], pathTime)]);
    onChoosing(row, () => chooseSite(site, row));
  });
  fillTable('ranks', [...data.rankLife.entries()], (row, [rank, life]) => fillCells(row, [
    data.ranks[rank], duration(life), percent(data.rankInMpi[rank], life), percent(data.rankWaited[rank], life),
    duration(data.rankKept[rank]),
  ]));
}

function drawAll() {
  readColours();
  drawHeatMap();
  element('scaling-panel').hidden = data.scalingRanks.length === 0;
  if (data.scalingRanks.length > 0) {
    drawScaling();
  }
  drawTimeline();
}

fillHeading();
fillTables();
drawAll();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawAll);
