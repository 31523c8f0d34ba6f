"use strict";
// Text from the record only ever reaches the page through textContent.
const games = JSON.parse(document.getElementById("data").textContent);
const COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ";
const FILL = { B: "#17171a", W: "#fbfbf7" };
const OTHER = { B: "W", W: "B" };
const GRAPH = { left: 46, right: 558, top: 22, bottom: 150 };
const byId = (id) => document.getElementById(id);

let game;
let step = 0; // 0 is the position before the first reviewed move
let showLine = false;
let showOwnership = true;

function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function addRow(table, tag, cells) {
  const row = draw(table, "tr", {});
  for (const cell of cells) draw(row, tag, {}, cell);
  return row;
}

const place = (vertex) => ({ cx: COLUMNS.indexOf(vertex[0]), cy: game.height - Number(vertex.slice(1)) });
const positionAt = (index) => game.positions[index ? game.moves[index - 1].after : 0];
const graphX = (index) => GRAPH.left + ((GRAPH.right - GRAPH.left) * index) / Math.max(1, game.moves.length);
const graphY = (share) => GRAPH.bottom - (GRAPH.bottom - GRAPH.top) * share;

function drawGrid(board) {
  const { width, height } = game;
  const label = { "font-size": 0.38, fill: "#6b4e1e" };
  let path = "";
  for (let x = 0; x < width; x++) {
    path += `M${x} 0V${height - 1}`;
    draw(board, "text", { x, y: height - 0.15, ...label }, COLUMNS[x]);
  }
  for (let y = 0; y < height; y++) {
    path += `M0 ${y}H${width - 1}`;
    draw(board, "text", { x: -0.85, y, ...label }, height - y);
  }
  draw(board, "path", { d: path, stroke: "#5c431a", "stroke-width": 0.03, "stroke-linecap": "square" });
  for (const star of game.stars) draw(board, "circle", { ...place(star), r: 0.09, fill: "#5c431a" });
}

function drawStone(board, at, colour) {
  draw(board, "circle", { ...at, r: 0.47, fill: FILL[colour], stroke: "#3a3026", "stroke-width": 0.025, class: colour });
}

function drawBoard(position, move) {
  const board = byId("board");
  board.replaceChildren();
  drawGrid(board);
  [...position.stones].forEach((stone, index) => {
    const [cx, cy] = [index % game.width, Math.floor(index / game.width)];
    const share = (Number(position.ownership[index]) - 4) / 4;
    const owner = share > 0 ? "B" : "W";
    if (stone !== ".") drawStone(board, { cx, cy }, stone);
    if (!showOwnership || showLine || Math.abs(share) < 0.3 || stone === owner) return;
    const side = stone === "." ? 1 : 0.36;
    const opacity = Math.abs(share) * (stone !== "." ? 1 : owner === "B" ? 0.38 : 0.55);
    const square = { x: cx - side / 2, y: cy - side / 2, width: side, height: side, "shape-rendering": "crispEdges" };
    draw(board, "rect", { ...square, fill: FILL[owner], opacity, class: "owned" });
  });
  if (showLine) {
    let colour = position.toMove;
    const used = new Set(["pass"]);
    position.line.forEach((vertex, index) => {
      if (!used.has(vertex)) {
        const at = place(vertex);
        drawStone(board, at, colour);
        draw(board, "text", { x: at.cx, y: at.cy, "font-size": 0.55, fill: FILL[OTHER[colour]], class: "line" }, index + 1);
      }
      used.add(vertex);
      colour = OTHER[colour];
    });
    return;
  }
  if (move && move.vertex !== "pass") {
    const stroke = move.mistake ? "var(--bad)" : FILL[OTHER[move.colour]];
    draw(board, "circle", { ...place(move.vertex), r: 0.26, fill: "none", stroke, "stroke-width": move.mistake ? 0.16 : 0.07 });
  }
  const best = move ? move.best : position.line[0];
  if (best && best !== "pass" && (!move || (best !== move.vertex && move.lost >= 0.5) || move.mistake)) {
    const at = place(best);
    draw(board, "circle", { ...at, r: 0.42, fill: "var(--good)" });
    draw(board, "text", { x: at.cx, y: at.cy, "font-size": 0.55, fill: "#fff" }, "A");
  }
}

function drawGraph() {
  const graph = byId("graph");
  const positions = [0, ...game.moves].map((_, index) => positionAt(index));
  const reach = 5 * Math.ceil(Math.max(5, ...positions.map((position) => Math.abs(position.lead))) / 5);
  const curve = (share) => positions.map((position, index) => `${graphX(index)},${graphY(share(position))}`).join(" ");
  graph.replaceChildren();
  [[1, "100%", `B+${reach}`], [0.5, "50%", "even"], [0, "0%", `W+${reach}`]].forEach(([share, left, right]) => {
    const y = graphY(share);
    draw(graph, "path", { d: `M${GRAPH.left} ${y}H${GRAPH.right}`, stroke: "var(--quiet)", opacity: 0.3 });
    draw(graph, "text", { x: GRAPH.left - 6, y: y + 4, fill: "var(--winrate)", "text-anchor": "end" }, left);
    draw(graph, "text", { x: GRAPH.right + 4, y: y + 4, fill: "var(--lead)" }, right);
  });
  draw(graph, "text", { x: GRAPH.left, y: 14, fill: "var(--winrate)" }, "Black's win rate");
  draw(graph, "text", { x: GRAPH.right, y: 14, fill: "var(--lead)", "text-anchor": "end" }, "Lead");
  const area = `${graphX(0)},${graphY(0.5)} ${curve(({ lead }) => 0.5 + lead / reach / 2)} ${graphX(game.moves.length)},${graphY(0.5)}`;
  draw(graph, "polygon", { points: area, fill: "var(--lead)", opacity: 0.45 });
  draw(graph, "polyline", { points: curve(({ winrate }) => winrate), fill: "none", stroke: "var(--winrate)", "stroke-width": 1.6 });
  const interval = [10, 20, 50, 100, 500].find((size) => game.moves.length <= 10 * size);
  game.moves.forEach((move, index) => {
    const x = graphX(index + 1);
    if (move.number % interval === 0) draw(graph, "text", { x, y: 165, fill: "var(--quiet)", "text-anchor": "middle" }, move.number);
    if (move.mistake) draw(graph, "circle", { cx: x, cy: graphY(positions[index + 1].winrate), r: 3.2, fill: "var(--bad)" });
  });
  draw(graph, "line", { id: "cursor", y1: GRAPH.top, y2: GRAPH.bottom, stroke: "var(--ink)" });
}

function show() {
  const move = game.moves[step - 1];
  const before = game.positions[move ? move.before : 0];
  drawBoard(showLine ? before : positionAt(step), move);
  byId("move").textContent = move ? move.name : `${before.toMove === "B" ? "Black" : "White"} to play`;
  byId("standing").textContent = positionAt(step).standing;
  byId("verdict").textContent = move ? move.verdict : "";
  byId("variation").textContent = `Best line: ${before.line.join(" ")}`;
  byId("comment").textContent = game.comments[move ? move.number : 0] ?? "";
  byId("line").setAttribute("aria-pressed", showLine);
  byId("ownership").setAttribute("aria-pressed", showOwnership);
  for (const end of ["x1", "x2"]) byId("cursor").setAttribute(end, graphX(step));
  for (const row of byId("mistakes").rows) row.classList.toggle("current", Number(row.dataset.step) === step);
  const row = document.querySelector("#mistakes .current");
  const list = byId("mistakes").parentElement;
  if (row && (row.offsetTop < list.scrollTop + row.offsetHeight || row.offsetTop > list.scrollTop + list.clientHeight - row.offsetHeight)) {
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }
}

function goTo(target) {
  step = Math.max(0, Math.min(game.moves.length, target));
  showLine = false;
  show();
}

function goToMistake(direction) {
  for (let target = step + direction; game.moves[target - 1]; target += direction) {
    if (game.moves[target - 1].mistake) return goTo(target);
  }
}

function openGame(index) {
  game = games[index];
  byId("title").textContent = game.title;
  byId("facts").textContent = game.facts;
  byId("notes").textContent = game.notes.join("\n");
  byId("turning-point").textContent = game.turningPoint;
  byId("board").setAttribute("viewBox", `-1.3 -0.8 ${game.width + 1.1} ${game.height + 1.1}`);
  byId("players").replaceChildren();
  game.players.forEach((cells, row) => addRow(byId("players"), row ? "td" : "th", cells));
  const table = byId("mistakes");
  table.replaceChildren();
  addRow(table, "th", game.moves.some((move) => move.mistake) ? ["Mistake", "Best", "Lost", "Why"] : ["No clear mistake was found."]);
  game.moves.forEach((move, at) => {
    if (!move.mistake) return;
    const row = addRow(table, "td", [move.name, move.best, move.lost.toFixed(1), move.reason]);
    row.dataset.step = at + 1;
    row.onclick = () => goTo(at + 1);
  });
  drawGraph();
  goTo(game.opensAt);
}

const actions = {
  first: () => goTo(0),
  back: () => goTo(step - 1),
  forward: () => goTo(step + 1),
  last: () => goTo(Infinity),
  "next-mistake": () => goToMistake(1),
  line: () => { showLine = !showLine; show(); },
  ownership: () => { showOwnership = !showOwnership; show(); },
};
const keys = {
  Home: actions.first,
  ArrowLeft: actions.back,
  ArrowRight: actions.forward,
  End: actions.last,
  ArrowUp: () => goToMistake(-1),
  ArrowDown: actions["next-mistake"],
  l: actions.line,
  o: actions.ownership,
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
document.addEventListener("keydown", (event) => {
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target === byId("games")) return;
  event.preventDefault();
  action();
});
byId("graph").onclick = byId("graph").onpointermove = (event) => {
  if (event.type === "pointermove" && !event.buttons) return;
  const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("graph").getScreenCTM().inverse());
  goTo(Math.round(((x - GRAPH.left) / (GRAPH.right - GRAPH.left)) * game.moves.length));
};
games.forEach((each, index) => draw(byId("games"), "option", { value: index }, `${index + 1}. ${each.title}`));
byId("games").hidden = games.length < 2;
byId("games").onchange = (event) => { openGame(event.target.value); event.target.blur(); };
openGame(0);
