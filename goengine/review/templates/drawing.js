// The board and the graph. Text from the record only ever reaches the page through textContent.
const COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ";
const FILL = { B: "var(--black)", W: "var(--white)" };
const OTHER = { B: "W", W: "B" };
const GRAPH = { left: 42, right: 46, top: 26, bottom: 138 }; // pixels; `right` is from the right edge
const byId = (id) => document.getElementById(id);

function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const place = (game, vertex) => ({ cx: COLUMNS.indexOf(vertex[0]), cy: game.height - Number(vertex.slice(1)) });
const vertexAt = (game, index) => COLUMNS[index % game.width] + (game.height - Math.floor(index / game.width));

function drawGrid(game) {
  const board = byId("board");
  const { width, height } = game;
  const side = Math.max(width, height) + 1.2; // a square, so that a tall board fits the screen too
  const label = { "font-size": Math.min(0.7, (13 * side) / board.getBoundingClientRect().width), fill: "#4d3712" };
  board.replaceChildren();
  board.setAttribute("viewBox", `${(width - side) / 2 - 0.95} -0.65 ${side} ${height + 1.2}`);
  let path = "";
  for (let x = 0; x < width; x++) {
    path += `M${x} 0V${height - 1}`;
    draw(board, "text", { x, y: height, ...label }, COLUMNS[x]);
  }
  for (let y = 0; y < height; y++) {
    path += `M0 ${y}H${width - 1}`;
    draw(board, "text", { x: -1, y, ...label }, height - y);
  }
  draw(board, "path", { d: path, stroke: "#5c431a", "stroke-width": 0.03, "stroke-linecap": "square" });
  for (const star of game.stars) draw(board, "circle", { ...place(game, star), r: 0.09, fill: "#5c431a" });
}

// `stones` maps a vertex to its colour and, in a line, its number.
function drawStones(game, stones) {
  for (const [vertex, { colour, number }] of stones) {
    const look = { r: 0.47, fill: FILL[colour], stroke: "#3a3026", "stroke-width": 0.025 };
    draw(byId("board"), "circle", { ...place(game, vertex), ...look, class: colour, "data-vertex": vertex });
    if (number) drawLabel(game, vertex, number, FILL[OTHER[colour]]);
  }
}

function drawLabel(game, vertex, text, fill) {
  const { cx, cy } = place(game, vertex);
  draw(byId("board"), "text", { x: cx, y: cy, "font-size": 0.66, fill, class: "label", "data-vertex": vertex }, text);
}

function drawOwnership(game, position) {
  [...position.stones].forEach((stone, index) => {
    const share = (Number(position.ownership[index]) - 4) / 4;
    const owner = share > 0 ? "B" : "W";
    if (Math.abs(share) < 0.3 || stone === owner) return;
    const { cx, cy } = place(game, vertexAt(game, index));
    const side = stone === "." ? 1 : 0.36;
    const opacity = Math.abs(share) * (stone !== "." ? 1 : owner === "B" ? 0.38 : 0.55);
    const square = { x: cx - side / 2, y: cy - side / 2, width: side, height: side, "shape-rendering": "crispEdges" };
    draw(byId("board"), "rect", { ...square, fill: FILL[owner], opacity, class: "owned" });
  });
}

function drawRing(game, vertex, r, stroke, width) {
  if (!vertex || vertex === "pass") return;
  return draw(byId("board"), "circle", { ...place(game, vertex), r, fill: "none", stroke, "stroke-width": width });
}

// The stones that a reason names.
function drawNamed(game, position, vertices) {
  for (const vertex of vertices) {
    const { cx, cy } = place(game, vertex);
    if (position.stones[cy * game.width + cx] !== ".") drawRing(game, vertex, 0.44, "var(--named)", 0.13).classList.add("named");
  }
}

function drawChoice(game, vertex) {
  if (!vertex || vertex === "pass") return;
  draw(byId("board"), "circle", { ...place(game, vertex), r: 0.44, fill: "var(--good)" });
  drawLabel(game, vertex, "A", "#fff");
}

// The graph's axis is the move number, so moves that the review does not cover leave a gap.
function graphAxis(game) {
  const first = game.stops[0].number;
  const span = Math.max(1, game.stops.at(-1).number - first);
  const width = byId("graph").getBoundingClientRect().width - GRAPH.left - GRAPH.right;
  return {
    first,
    span,
    width,
    x: (number) => GRAPH.left + (width * (number - first)) / span,
    numberAt: (x) => first + (span * (x - GRAPH.left)) / width,
  };
}

function drawGraph(game, current, marked) {
  const graph = byId("graph");
  const { first, span, width, x } = graphAxis(game);
  const right = GRAPH.left + width;
  const y = (share) => GRAPH.bottom - (GRAPH.bottom - GRAPH.top) * share;
  const reach = 5 * Math.ceil(Math.max(5, ...game.positions.map(({ lead }) => Math.abs(lead))) / 5);
  graph.replaceChildren();
  for (const [share, lead] of [[1, `B ${reach}`], [0.5, "even"], [0, `W ${reach}`]]) {
    draw(graph, "path", { d: `M${GRAPH.left} ${y(share)}H${right}`, stroke: "var(--quiet)", opacity: 0.3 });
    draw(graph, "text", { x: GRAPH.left - 4, y: y(share) + 4, fill: "var(--winrate)", "text-anchor": "end" }, `${100 * share}%`);
    draw(graph, "text", { x: right + 4, y: y(share) + 4, fill: "var(--lead)" }, lead);
  }
  draw(graph, "text", { x: GRAPH.left, y: 16, fill: "var(--winrate)" }, "Black's chance to win");
  draw(graph, "text", { x: right, y: 16, fill: "var(--lead)", "text-anchor": "end" }, "Lead in points");
  const runs = [];
  game.stops.forEach((stop, index) => {
    if (game.stops[index - 1]?.number !== stop.number - 1) runs.push([]);
    runs.at(-1).push(stop);
  });
  for (const run of runs) {
    const curve = (share) => run.map((stop) => `${x(stop.number)},${y(share(game.positions[stop.after]))}`).join(" ");
    const area = `${x(run[0].number)},${y(0.5)} ${curve(({ lead }) => 0.5 + lead / reach / 2)} ${x(run.at(-1).number)},${y(0.5)}`;
    draw(graph, "polygon", { points: area, fill: "var(--lead)", opacity: 0.4 });
    draw(graph, "polyline", { points: curve(({ winrate }) => winrate), fill: "none", stroke: "var(--winrate)", "stroke-width": 1.6 });
  }
  const interval = [1, 5, 10, 20, 50, 100, 500].find((size) => size * width >= 40 * span) ?? 1000;
  for (let number = Math.ceil(first / interval) * interval; number <= first + span; number += interval) {
    draw(graph, "text", { x: x(number), y: GRAPH.bottom + 16, fill: "var(--quiet)", "text-anchor": "middle" }, number);
  }
  for (const stop of marked) {
    draw(graph, "circle", { cx: x(stop.number), cy: y(game.positions[stop.after].winrate), r: 3.2, fill: "var(--bad)" });
  }
  draw(graph, "path", { d: `M${x(current.number)} ${GRAPH.top}V${GRAPH.bottom}`, stroke: "var(--ink)" });
}
