
// The heading, the heat map and the table. All that the program named is set as text, never as HTML.

function fillHeading() {
  const calls = data.siteCalls.reduce((sum, count) => sum + count, 0);
  document.title = `${data.command}: MPI timeline`;
  element('command').textContent = data.command;
  element('totals').textContent = [
    counted(data.ranks.length, 'rank'), duration(lastEnd), counted(calls, 'call'),
    counted(data.bytes.length, 'message'),
  ].join(' \u00b7 ');
  element('failure').textContent = data.failure;
  element('cut').textContent = data.cutNote;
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
  pen.fillStyle = '#f3f5f8';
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

  addTip(canvas, (x, y) => {
    const [from, to] = [y, x].map((along) => Math.floor((along - edge) / cell));
    const bytes = size(totals.get(from * count + to) ?? 0);
    return from in data.ranks && to in data.ranks ?
        `rank ${data.ranks[from]} to rank ${data.ranks[to]}: ${bytes}` : '';
  });
}

// Dims all other calls, and brings the site's longest one into view.
function chooseSite(site) {
  view.chosenSite = view.chosenSite === site ? -1 : site;
  const longest = data.length.reduce(
      (best, length, span) => siteOf(span) === site && !(data.length[best] >= length) ? span : best, -1);
  const [start, length] = [data.start[longest], Math.max(data.length[longest], 100)];
  const isSeen = xOf(start + length) - xOf(start) > 4 && start < view.to && start + length > view.from;
  if (view.chosenSite < 0 || isSeen) {
    zoom(1);
  } else {
    show(start - 4 * length, start + 5 * length);
  }
}

function fillSites() {
  const mostRows = 200;
  const sites = [...data.siteTime.keys()].sort((a, b) => data.siteTime[b] - data.siteTime[a]);
  for (const site of sites.slice(0, mostRows)) {
    const row = element('sites').insertRow();
    const [time, waited, bytes] = [data.siteTime[site], data.siteWaited[site], data.siteBytes[site]];
    for (const words of [data.siteFunction[site], data.sitePlace[site], data.siteCalls[site].toLocaleString('en'),
                         duration(time), waited > 0 ? duration(waited) : '', bytes > 0 ? size(bytes) : '']) {
      row.insertCell().textContent = words;
    }
    const bar = row.insertCell().appendChild(document.createElement('div'));
    bar.style.width = `${100 * time / data.siteTime[sites[0]]}%`;
    bar.appendChild(document.createElement('div')).style.width = `${100 * waited / time}%`;
    row.onclick = () => {
      chooseSite(site);
      document.querySelector('.chosen')?.classList.remove('chosen');
      row.classList.toggle('chosen', view.chosenSite === site);
    };
  }
}

fillHeading();
drawHeatMap();
fillSites();
drawTimeline();
