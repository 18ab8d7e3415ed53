const OUTCOMES = {
  fixed: "later fixed",
  standing: "still standing",
  silenced: "silenced by a comment",
  deleted: "deleted with their code",
  unclear: "gone, with no clear fix",
  repeated: "said before",
};
const ORDER = Object.keys(OUTCOMES);
const chosen = { outcome: null, rule: null, commit: null };
const choices = [];
const list = el("div");
const notes = el("input", { type: "checkbox", onchange: drawList });
const comments = data.stories.filter((story) => story.severity !== "note");
const percent = (part, whole) => `${(100 * part) / whole}%`;

/** A button that narrows the list of findings, until it is pressed again. */
function choice(selector, key, value, properties, ...children) {
  const button = el(selector, { type: "button", ...properties }, children);
  button.onclick = () => {
    chosen[key] = chosen[key] === value ? null : value;
    drawList();
    if (key === "rule") list.parentNode.scrollIntoView();
  };
  choices.push(() => (button.ariaPressed = chosen[key] === value));
  return button;
}

function bar(outcome, style) {
  const node = el(`i.${outcome}`);
  Object.assign(node.style, style);
  return node;
}

function tiles() {
  const counts = ORDER.map((outcome) => [outcome, comments.filter((story) => story.outcome === outcome).length]);
  const tile = ([outcome, count]) =>
    choice(`button.card.tile.${outcome}`, "outcome", outcome, {}, el("b", {}, number(count)), OUTCOMES[outcome]);
  return el("div.tiles", {}, counts.filter(([, count], index) => count || index < 2).map(tile));
}

function timeline() {
  const moments = data.commits.map((commit) => ({ commit, said: [], fixes: 0 }));
  for (const story of comments) {
    moments[story.origin].said.push(story);
    if (story.outcome === "fixed") moments[story.end].fixes++;
  }
  // One commit with a flood of comments must not flatten the rest.
  const tallest = Math.min(12, Math.max(2, ...moments.flatMap(({ said, fixes }) => [said.length, 2 * fixes])));
  const column = ({ commit, said, fixes }, index) => {
    const title = `${commit.date} ${commit.id} ${commit.title}\n${counted(said.length, "comment")}, ${counted(fixes, "fix", "fixes")}`;
    const part = (outcome) => {
      const count = said.filter((story) => story.outcome === outcome).length;
      return count > 0 && bar(outcome, { height: percent(count, Math.max(tallest, said.length)) });
    };
    const below = fixes > 0 && bar("fixed", { height: percent(2 * fixes, Math.max(tallest, 2 * fixes)) });
    const axis = el(`span.axis.${said.some((story) => story.blocks) ? "blocked" : ""}`);
    const properties = { title, ariaLabel: title, tabIndex: said.length || fixes ? 0 : -1 };
    const parts = [el("span.said", {}, ORDER.map(part)), axis, el("span.fixes", {}, below)];
    return choice("button.moment", "commit", index, properties, parts);
  };
  const key = `Each column is a commit. Above the line are its comments (up to ${tallest}), coloured by what became of them. Below are its fixes. Red marks a blocked commit.`;
  const dates = [0, 0.5, 1].map((share) => el("span", {}, data.commits[Math.round(share * (moments.length - 1))].date));
  return card("Timeline", el("p.muted", {}, key), el("div.timeline", {}, moments.map(column)), el("p.dates", {}, dates));
}

function ruleTable() {
  const [headings, ...rows] = data.rules;
  const row = ([rule, ...cells]) =>
    el("tr", {}, el("th", {}, choice("button.rule-id", "rule", rule, {}, rule)), cells.map((text) => el("td", {}, text)));
  const head = el("thead", {}, el("tr", {}, headings.map((text) => el("th", {}, text))));
  return card("By rule", el("div.scroller", {}, el("table.sums", {}, head, el("tbody", {}, rows.map(row)))));
}

function commitName(index) {
  return [el("code", {}, data.commits[index].id), " ", data.commits[index].title];
}

function storyRow(story) {
  const { origin, end, outcome } = story;
  const last = end ?? (outcome === "standing" ? data.commits.length - 1 : origin);
  const span = { left: percent(origin, data.commits.length), width: percent(last - origin + 1, data.commits.length) };
  const places = Object.entries(story.places);
  const several = places.some(([, count]) => count > 1) || places.length > 1;
  const tally = several && el("span", {}, `places: ${places.map(([name, count]) => `${count} ${name}`).join(", ")}`);
  const facts = el("span.facts", {}, el("span.rule-id", {}, story.rule), pathName(placeName(story)), tally);
  const time = end !== null ? [` after ${story.lifetime}: `, commitName(end)] : outcome === "standing" && ` for ${story.lifetime}`;
  return el(
    "div.story",
    {},
    el(`span.badge.${story.severity}`, {}, story.severity),
    el("div.what", {}, el("p.message", {}, prose(story.message)), facts),
    el(
      `div.fate.${outcome}`,
      {},
      el("div.life", {}, bar(outcome, span)),
      el("p", {}, el("span.muted", {}, story.blocks ? "blocked at " : "said at "), commitName(origin)),
      el("p", {}, el("b", {}, outcome), time),
    ),
  );
}

function drawList() {
  for (const update of choices) update();
  const isOfCommit = (story) => story.origin === chosen.commit || (story.outcome === "fixed" && story.end === chosen.commit);
  const rank = (story) => [ORDER.indexOf(story.outcome), !story.isBug, SEVERITIES.indexOf(story.severity), -story.origin];
  const inOrder = (one, other) => rank(one).map((value, index) => value - rank(other)[index]).find(Boolean) ?? 0;
  const shown = (notes.checked || chosen.rule ? data.stories : comments)
    .filter((story) => ["outcome", "rule"].every((key) => chosen[key] === null || chosen[key] === story[key]))
    .filter((story) => chosen.commit === null || isOfCommit(story))
    .sort(inOrder);
  const limits = [OUTCOMES[chosen.outcome], chosen.rule, data.commits[chosen.commit]?.id].filter(Boolean);
  const clear = () => {
    for (const key in chosen) chosen[key] = null;
    drawList();
  };
  const reset = limits.length > 0 && [" ", el("button.link", { type: "button", onclick: clear }, "Show all")];
  const count = el("p.count.muted", {}, [counted(shown.length, "finding"), ...limits].join(" · "), reset);
  fill(list, count, paged(shown, storyRow, 10));
}

function card(title, ...children) {
  return el("section.card", {}, el("h2", {}, title), children);
}

function skippedRow({ commit, rule, path, reason }) {
  const where = commit !== null && el("span", {}, commitName(commit));
  return el("p.remark", {}, prose(reason), el("span.facts", {}, el("span.rule-id", {}, rule), pathName(path), where));
}

const advice = el("p.muted", {}, prose("Nobody acted on these rules. To hear less of them, add this to `reviewer.toml`."));
fill(document.getElementById("details"), prose(data.details.join(" ")));
fill(
  document.querySelector("main"),
  data.commits.length > 0 && [tiles(), timeline()],
  data.stories.length > 0 && [card("Findings", el("label.muted", {}, notes, " Include notes"), list), ruleTable()],
  data.proposal !== "" && card("Proposed levels", advice, el("pre", {}, data.proposal)),
  data.skipped.length > 0 && card("Not checked", paged(data.skipped, skippedRow)),
);
drawList();
