// Every piece of the report reaches the page through `el`, as a text node. Nothing is ever parsed as HTML.

const data = JSON.parse(document.getElementById("data").textContent);
const SEVERITIES = ["error", "warning", "note"];
const PAGE_SIZE = 100;

/** An element from "tag.class.class", its properties and its children. Null and false are left out. */
function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child !== null && child !== false) node.append(child);
  return node;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
const placeName = ({ path, line }) => (line ? `${path}:${line}` : path);

/** A message, with what stands between backticks set as code. */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

/** A path that may wrap after each folder, with its last part set off. */
function pathName(path) {
  const parts = path.split("/");
  const last = parts.pop();
  const folders = parts.map((part) => [`${part}/`, el("wbr")]);
  return el("span.path", {}, el("span.muted", {}, folders), last);
}

/** A file's name above its folder, for a narrow list. */
function fileCard(path, facts) {
  const cut = path.lastIndexOf("/") + 1;
  const [folder, name] = [path.slice(0, cut), path.slice(cut)];
  return [el("b.path.name", {}, name), el("span.folder", {}, pathName(folder)), el("span.facts", {}, facts)];
}

/** Rows that are drawn a page at a time, so that thousands cost nothing until they are asked for. */
function paged(items, draw, size = PAGE_SIZE) {
  const more = el("button.more", { type: "button", onclick: addPage });
  const list = el("div.rows", {}, more);
  let shown = 0;
  function addPage() {
    more.before(...items.slice(shown, (shown += size)).map(draw));
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown >= items.length) more.remove();
  }
  addPage();
  return list;
}

/** A disclosure whose body is built when it is first opened. */
function folded(selector, summary, body, open = false) {
  const details = el(selector, { open }, el("summary", {}, summary));
  const build = () => details.append(el("div.body", {}, body()));
  if (open) build();
  else details.addEventListener("toggle", build, { once: true });
  return details;
}

function searchBox(label, oninput) {
  return el("input", { type: "search", placeholder: label, ariaLabel: label, oninput });
}

function hasWords(text, query) {
  const lowered = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => lowered.includes(word));
}

/** A list that can be searched, beside the chosen item. `detail` gets the item and a way to choose another. */
function chooser(items, { label, text, row, detail }) {
  const list = el("div.choices");
  const pane = el("div.card.pane");
  const search = searchBox(label, drawList);
  let buttons, chosen;
  function drawList() {
    const matching = items.filter((item) => hasWords(text(item), search.value));
    buttons = new Map();
    fill(list, matching.length ? paged(matching, choice) : el("p.empty", {}, "Nothing matches."));
  }
  function choice(item) {
    const button = el("button.choice", { type: "button", ariaCurrent: item === chosen }, row(item));
    button.onclick = () => choose(item);
    buttons.set(item, button);
    return button;
  }
  function choose(item) {
    chosen = item;
    for (const [other, button] of buttons) button.ariaCurrent = other === item;
    fill(pane, detail(item, choose));
  }
  drawList();
  choose(items[0]);
  return el("div.chooser", {}, el("div.card.side", {}, search, list), pane);
}

/** Two texts side by side. A row is null for a gap, or a left and a right cell, each null or [line, text]. */
function sideBySide(rows, leftTitle, rightTitle) {
  const head = el("tr", {}, [leftTitle, rightTitle].map((title) => el("th", { colSpan: 2 }, title)));
  const columns = ["col.line", "col", "col.line", "col"].map((column) => el(column));
  return el("table.code.diff", {}, el("colgroup", {}, columns), head, rows.map(diffRow));
}

function diffRow(row) {
  if (!row) return el("tr.gap", {}, el("td", { colSpan: 4 }, "⋯"));
  const [left, right] = row;
  const same = left?.[1] === right?.[1];
  const cells = (cell, other, kind) => {
    const look = !cell ? "absent" : same ? "" : kind;
    const text = !cell ? "" : other && !same ? withDifference(cell[1], other[1]) : cell[1];
    return [el(`td.line.${look}`, {}, cell?.[0] ?? ""), el(`td.${look}`, {}, text)];
  };
  return el("tr", {}, cells(left, right, "removed"), cells(right, left, "added"));
}

/** The text with the part that differs from the other marked, unless that is most of it. */
function withDifference(text, other) {
  const [ours, theirs] = [text, other].map((line) => line.split(/\b/));
  const shorter = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shorter && ours[start] === theirs[start]) start++;
  while (start + end < shorter && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const [before, middle, after] = [[0, start], [start, ours.length - end], [ours.length - end]].map((bounds) =>
    ours.slice(...bounds).join(""),
  );
  return middle.length > 0.7 * text.trim().length ? text : [before, el("mark", {}, middle), after];
}
