const HEAT_ROWS = 12;
const HEAT_STEPS = [1, 3, 10, 30];

/** Areas down, rules across. A cell's colour is its worst severity and its strength the number of places. */
function heatMap(filterBy) {
  const { rules, rows } = data.heatMap;
  const button = (selector, filter, title, ...children) =>
    el(selector, { type: "button", title, onclick: () => filterBy(filter) }, children);
  const cell = (area, rule, found) => {
    if (!found) return el("td");
    const [count, severity] = found;
    const strength = HEAT_STEPS.filter((step) => count >= step).length;
    const title = `${counted(count, "place")} for ${rule} in ${area}; the worst: ${severity}`;
    const label = count < 1000 ? count : `${Math.floor(count / 1000)}k`;
    return el("td", {}, button(`button.heat.${severity}.strength-${strength}`, { area, rule }, title, label));
  };
  const heading = (rule) => el("th.rule", { scope: "col" }, button("button", { rule }, data.rules[rule], rule));
  const row = ({ area, total, cells }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, button("button", { area }, area, pathName(area))),
      el("td.total", {}, number(total)),
      cells.map((found, column) => cell(area, rules[column], found)),
    );
  const body = el("tbody", {}, rows.slice(0, HEAT_ROWS).map(row));
  const head = el("thead", {}, el("tr", {}, el("td"), el("th.total", {}, "all"), rules.map(heading)));
  const more = el("button.more", { type: "button" }, `Show all ${number(rows.length)} areas`);
  more.onclick = () => {
    fill(body, rows.map(row));
    more.remove();
  };
  return el(
    "section.card",
    {},
    el("h2", {}, "Where the new findings are"),
    el("p.muted", {}, "Numbers count places, and colour is the worst severity. Click to filter the list below."),
    el("div.scroller", {}, el("table.heat-map", {}, head, body)),
    rows.length > HEAT_ROWS && more,
  );
}
