// The lessons, the list of mistakes, and the words for figures.
const COLOUR = { B: "Black", W: "White" };
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (share < 0.005 ? "under 1%" : share >= 0.995 ? "over 99%" : `${Math.round(100 * share)}%`);

// Neither "Black wins 9%" nor "W+4.5", which a player reads as the result.
function standing({ winrate, lead }) {
  const ahead = lead ? `${COLOUR[lead > 0 ? "B" : "W"]} leads by about ${Math.abs(lead).toFixed(1)} points` : "the score is even";
  return `Black's chance to win is ${percent(winrate)}; ${ahead}.`;
}

// The mover's chance to win, before and after a move.
function chances(game, stop) {
  return [stop.before, stop.after].map((index) => {
    const { winrate } = game.positions[index];
    return stop.colour === "B" ? winrate : 1 - winrate;
  });
}

const playersStops = (game, view) => game.stops.filter((stop) => !view.player || stop.colour === view.player);

// A miss of the same point as another move's is told with that move, unless the choice of player hides it.
const listable = (game, view) => playersStops(game, view).filter(({ repeats }) => !repeats || (view.player && view.player !== repeats));

function drawLessons(game, jump) {
  const addButton = (parent, text, move, line = "") => {
    draw(parent, "button", {}, text).onclick = () => jump({ move, line, step: line ? Infinity : 0 });
  };
  byId("lessons").replaceChildren();
  game.lessons.forEach(({ number, title, text }, index) => {
    const card = draw(byId("lessons"), "div", { class: "card" });
    draw(card, "h2", {}, `Lesson ${index + 1}: ${title}`);
    draw(card, "p", {}, text);
    const choices = draw(card, "div", { class: "choices" });
    addButton(choices, "The move", number);
    addButton(choices, "What it allows", number, "reply");
    addButton(choices, "Better line", number, "best");
  });
  byId("findings").replaceChildren();
  for (const { number, text } of game.findings) {
    const card = draw(byId("findings"), "div", { class: "card" });
    draw(card, "p", {}, text);
    addButton(card, `Go to move ${number}`, number);
  }
}

function listedMistakes(game, view) {
  const cost = (stop) => {
    const [before, after] = chances(game, stop);
    return { points: stop.lost, chance: before - after }[view.sort] ?? -stop.number;
  };
  const listed = listable(game, view).filter((stop) => stop.mistake || (view.doubts && stop.doubt));
  return listed.sort((one, other) => cost(other) - cost(one));
}

function addRow(parent, tag, cells) {
  const row = draw(parent, "tr", {});
  for (const cell of cells) draw(row, tag, {}, cell);
  return row;
}

function drawMistakes(game, view, addressOf) {
  const table = byId("mistakes");
  const listed = listedMistakes(game, view);
  const heading = listed.length ? ["Move", "Best", "Points lost", "Chance to win"] : ["No clear mistake was found."];
  table.replaceChildren();
  addRow(draw(table, "thead", {}), "th", heading);
  for (const stop of listed) {
    const body = draw(table, "tbody", { "data-move": stop.number, class: stop.doubt ? "doubtful" : "" });
    const [before, after] = chances(game, stop).map(percent);
    const row = addRow(body, "td", ["", stop.best, stop.lost.toFixed(1), before === after ? `stays ${after}` : `${before} to ${after}`]);
    draw(row.cells[0], "a", { href: addressOf(stop) }, stop.name);
    draw(draw(body, "tr", {}), "td", { colspan: 4, class: "quiet" }, stop.doubt ? `Unconfirmed: ${stop.doubt}` : stop.reason);
  }
  const doubts = listable(game, view).filter((stop) => stop.doubt);
  byId("left-out").textContent = doubts.length && !view.doubts ? leftOut(doubts) : "";
  byId("doubts").hidden = !doubts.length;
  byId("doubts").setAttribute("aria-pressed", view.doubts);
}

function leftOut(doubts) {
  const worst = doubts.reduce((one, other) => (other.lost > one.lost ? other : one));
  return `Not listed: ${plural(doubts.length, "move")} whose loss a deeper search has not confirmed. ` +
    `The largest is ${worst.name}, which seems to lose ${worst.lost.toFixed(1)} points.`;
}
