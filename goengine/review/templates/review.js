// What the page shows, and how it is steered. All of it follows from `view`, which the address holds.
const games = JSON.parse(byId("data").textContent);
const DEFAULTS = { game: 1, move: null, line: "", step: 0, player: "", sort: "", doubts: false };
const ADDRESS_DELAY = 150; // milliseconds; browsers refuse to change an address as fast as a held key repeats

let view;
let game;
let stop; // the game's move that is shown, or that the shown line belongs to
let showOwnership = true;
let addressTimer;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const isReviewed = (at) => "before" in at;

// The lines that can be played from a stop, by their names in the address.
function linesOf(at) {
  const lines = new Map();
  const add = (name, position, title) => position.line.length && lines.set(name, { position, title });
  const after = game.positions[at.after];
  if (isReviewed(at)) {
    const before = game.positions[at.before];
    add("best", { ...before, line: at.line ?? before.line }, `Best line, ${at.best === at.vertex ? "from" : "in place of"} ${at.name}`);
    add("reply", after, `What follows ${at.name}`);
  } else add("best", after, `Best line for ${COLOUR[after.toMove]}`);
  game.tries.forEach((tried, index) => {
    // A line tried after the game's last move belongs to that move.
    const isHere = Math.min(tried.number, game.stops.at(-1).number) === at.number;
    if (isHere) add(`try${index + 1}`, { ...game.positions[tried.before], ...tried }, tried.title);
  });
  return lines;
}

const moverAt = (position, index) => (index % 2 ? OTHER[position.toMove] : position.toMove);

// The stones and the prisoners after so many moves of a position's line.
function playLine(position, steps) {
  const stones = new Map();
  const prisoners = { ...position.prisoners };
  [...position.stones].forEach((colour, index) => colour !== "." && stones.set(vertexAt(game, index), { colour }));
  position.line.slice(0, steps).forEach(([vertex, ...taken], index) => {
    if (vertex !== "pass") stones.set(vertex, { colour: moverAt(position, index), number: index + 1 });
    for (const each of taken) {
      prisoners[OTHER[stones.get(each).colour]]++;
      stones.delete(each);
    }
  });
  return { stones, prisoners };
}

function showPosition(position, steps) {
  const { stones, prisoners } = playLine(position, steps);
  drawGrid(game);
  drawStones(game, stones);
  byId("prisoners").textContent = `Prisoners: Black has taken ${prisoners.B}, White ${prisoners.W}`;
}

function showGameMove() {
  const position = game.positions[stop.after];
  showPosition(position, 0);
  if (showOwnership) drawOwnership(game, position);
  drawRing(game, stop.vertex, 0.26, stop.mistake ? "var(--bad)" : FILL[OTHER[stop.colour]], stop.mistake ? 0.16 : 0.07);
  drawNamed(game, position, stop.named ?? []);
  if (!isReviewed(stop)) drawChoice(game, position.line[0]?.[0]);
  else if (stop.mistake || stop.doubt || stop.lost >= 0.5) drawChoice(game, stop.best);
  const unreviewed = stop.number ? `Move ${stop.number} (${stop.vertex}) is not part of this review.` : "";
  byId("move").textContent = stop.name ?? `${COLOUR[position.toMove]} to play`;
  byId("verdict").textContent = (stop.verdict ?? unreviewed) + (stop.doubt ? ` Unconfirmed: ${stop.doubt}.` : "");
  byId("standing").textContent = standing(position);
}

function showLine({ position, title }) {
  const [vertex, ...taken] = position.line[view.step - 1] ?? [];
  const action = vertex === "pass" ? "passes" : `plays ${vertex}`;
  const capture = taken.length ? ` and ${taken.includes(vertex) ? "gives up" : "captures"} ${plural(taken.length, "stone")}` : "";
  showPosition(position, view.step);
  drawRing(game, vertex, 0.5, "var(--good)", 0.12);
  byId("move").textContent = title;
  byId("verdict").textContent = vertex
    ? `${view.step} of ${position.line.length}: ${COLOUR[moverAt(position, view.step - 1)]} ${action}${capture}.`
    : `Before the line: ${COLOUR[position.toMove]} to play.`;
  const caution = position.quickVisits ? `It has had only the quick search, of ${plural(position.quickVisits, "visit")}.` : "";
  byId("standing").textContent = `With this line, ${standing(position)} ${position.verdict ?? caution}`;
}

function drawLineMoves(line) {
  byId("line-moves").replaceChildren();
  line?.position.line.forEach(([vertex], index) => {
    const button = draw(byId("line-moves"), "button", {}, `${index + 1}. ${vertex}`);
    button.onclick = () => go({ step: index + 1 });
  });
}

function showControls(lines, line) {
  const atStart = line ? view.step === 0 : stop === game.stops[0];
  const atEnd = line ? view.step === line.position.line.length : stop === game.stops.at(-1);
  const idle = { first: atStart, back: atStart, forward: atEnd, last: atEnd, "previous-mistake": !nextMistake(-1), "next-mistake": !nextMistake(1) };
  for (const [id, isIdle] of Object.entries(idle)) byId(id).setAttribute("aria-disabled", isIdle);
  byId("ownership").hidden = Boolean(line);
  byId("leave").hidden = !line;
  byId("ownership").setAttribute("aria-pressed", showOwnership);
  for (const id of ["best", "reply"]) {
    byId(id).setAttribute("aria-disabled", !lines.has(id));
    byId(id).setAttribute("aria-pressed", view.line === id);
  }
  [...byId("line-moves").children].forEach((button, index) => button.setAttribute("aria-pressed", index + 1 === view.step));
  for (const body of byId("mistakes").tBodies) body.classList.toggle("current", Number(body.dataset.move) === stop.number);
  for (const [id, value] of [["games", view.game], ["player", view.player], ["sort", view.sort]]) byId(id).value = value;
}

function showGame() {
  document.title = game.title;
  byId("title").textContent = game.title;
  byId("facts").textContent = game.facts;
  byId("notes").textContent = game.notes.join(" ");
  byId("turning-point").textContent = game.turningPoint;
  byId("ranks").textContent = game.ranks;
  drawLessons(game, jump);
  byId("tries").replaceChildren();
  game.tries.forEach((tried, index) => {
    draw(byId("tries"), "button", {}, tried.title).onclick = () => jump({ move: tried.number, line: `try${index + 1}`, step: 1 });
  });
  byId("player").hidden = Object.keys(game.names).length < 2;
  byId("players").replaceChildren();
  game.players.forEach((cells, row) => addRow(byId("players"), row ? "td" : "th", cells));
  for (const option of [...byId("player").options].slice(1)) {
    const name = game.names[option.value] ?? COLOUR[option.value];
    option.textContent = name.startsWith(COLOUR[option.value]) ? name : `${COLOUR[option.value]}: ${name}`;
  }
}

// Show the nearest thing to `wanted` that exists. Buttons and links are redrawn only if they change, to keep the focus.
function show(wanted) {
  const old = view;
  const changed = (...names) => names.some((name) => view[name] !== old?.[name]);
  view = { ...wanted, game: clamp(wanted.game, 1, games.length) };
  game = games[view.game - 1];
  const distance = (at) => Math.abs(at.number - (wanted.move ?? game.opensAt));
  stop = game.stops.reduce((one, other) => (distance(other) < distance(one) ? other : one));
  const lines = linesOf(stop);
  const line = lines.get(view.line);
  view.move = stop.number;
  view.line = line ? view.line : "";
  view.step = line ? clamp(view.step, 0, line.position.line.length) : 0;
  if (changed("game")) showGame();
  if (changed("game", "player", "sort", "doubts")) drawMistakes(game, view, (at) => addressOf({ ...view, ...inGame(at.number) }));
  if (changed("game", "move", "line")) drawLineMoves(line);
  if (line) showLine(line);
  else showGameMove();
  byId("board").classList.toggle("in-line", Boolean(line));
  byId("comment").textContent = line ? "" : (game.comments[stop.number] ?? "");
  drawGraph(game, stop, playersStops(game, view).filter((at) => at.mistake));
  showControls(lines, line);
}

const addressOf = (state) => `#${new URLSearchParams(Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]))}`;
const writeAddress = () => history.replaceState(null, "", addressOf(view));

function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^\d{1,9}$/.test(fields.get(name)) ? Number(fields.get(name)) : DEFAULTS[name]);
  const choice = (name) => [...byId(name).options].find(({ value }) => value === fields.get(name))?.value ?? "";
  clearTimeout(addressTimer);
  show({
    game: number("game"),
    move: number("move"),
    line: fields.get("line"),
    step: number("step"),
    player: choice("player"),
    sort: choice("sort"),
    doubts: fields.get("doubts") === "true",
  });
}

// A step, which the browser's Back does not retrace.
function go(changes) {
  show({ ...view, ...changes });
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_DELAY);
}

// A jump, which Back undoes.
function jump(changes) {
  writeAddress();
  show({ ...view, ...changes });
  if (addressOf(view) !== location.hash) history.pushState(null, "", addressOf(view));
  revealBoard();
}

function revealBoard() {
  const isHidden = (element) => element.getBoundingClientRect().top < 0 || element.getBoundingClientRect().bottom > innerHeight;
  if ([byId("board"), byId("move"), byId("standing")].some(isHidden)) document.querySelector("main").scrollIntoView();
}

const inGame = (move) => ({ move, line: "", step: 0 });

function stepBy(count) {
  if (view.line) go({ step: view.step + count });
  else go({ move: game.stops[clamp(game.stops.indexOf(stop) + count, 0, game.stops.length - 1)].number });
}

// The next row of the list, or with -1 the one before.
function nextMistake(direction) {
  const listed = listedMistakes(game, view);
  if (listed.includes(stop)) return listed[listed.indexOf(stop) + direction];
  if (view.sort) return direction > 0 ? listed[0] : undefined;
  return direction > 0 ? listed.find((at) => at.number > stop.number) : listed.findLast((at) => at.number < stop.number);
}

function goToMistake(direction) {
  const target = nextMistake(direction);
  if (target) jump(inGame(target.number));
}

const toggleLine = (name) => linesOf(stop).has(name) && jump(view.line === name ? inGame(view.move) : { line: name, step: 1 });

// By the id of its button: each action's key, and what it does.
const ACTIONS = {
  first: ["home", () => stepBy(-Infinity)],
  back: ["arrowleft", () => stepBy(-1)],
  forward: ["arrowright", () => stepBy(1)],
  last: ["end", () => stepBy(Infinity)],
  "previous-mistake": ["arrowup", () => goToMistake(-1)],
  "next-mistake": ["arrowdown", () => goToMistake(1)],
  best: ["l", () => toggleLine("best")],
  reply: ["r", () => toggleLine("reply")],
  leave: ["escape", () => view.line && jump(inGame(view.move))],
  ownership: ["o", () => { showOwnership = !showOwnership; show(view); }],
  doubts: [null, () => go({ doubts: !view.doubts })],
};
for (const [id, [, action]] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);

const isModified = (event) => event.ctrlKey || event.metaKey || event.altKey;
document.addEventListener("keydown", (event) => {
  const [, action] = Object.values(ACTIONS).find(([key]) => key === event.key.toLowerCase()) ?? [];
  const isForList = event.target instanceof HTMLSelectElement && ["ArrowUp", "ArrowDown"].includes(event.key);
  if (!action || isModified(event) || isForList) return;
  event.preventDefault();
  action();
});
byId("mistakes").onclick = (event) => {
  const body = event.target.closest("tbody");
  if (!body || isModified(event)) return;
  event.preventDefault();
  jump(inGame(Number(body.dataset.move)));
};
byId("graph").onclick = byId("graph").onpointermove = (event) => {
  if (event.type === "pointermove" && !event.buttons) return;
  go(inGame(graphAxis(game).numberAt(event.clientX - byId("graph").getBoundingClientRect().left)));
  if (event.type === "click") revealBoard();
};
for (const id of ["player", "sort"]) byId(id).onchange = () => go({ [id]: byId(id).value });
games.forEach((each, index) => draw(byId("games"), "option", { value: index + 1 }, `${index + 1}. ${each.title}`));
byId("games").hidden = games.length < 2;
byId("games").onchange = () => jump({ ...inGame(null), game: Number(byId("games").value), player: "" });
addEventListener("popstate", followAddress);
addEventListener("resize", () => show(view));
followAddress();
writeAddress();
