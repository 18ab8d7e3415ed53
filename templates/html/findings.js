const sources = new Map(data.sources.map(([path, lines]) => [path, new Map(lines)]));

function findingsView() {
  const distinct = (values) => [...new Set(values)].sort();
  const menu = (label, values) =>
    el(
      "select",
      { ariaLabel: label, onchange: draw },
      el("option", { value: "" }, `${label}: any`),
      values.map((value) => el("option", { value }, value)),
    );
  const filters = {
    text: searchBox("Search messages and paths", draw),
    severity: menu("Severity", SEVERITIES),
    rule: menu("Rule", Object.keys(data.rules).sort()),
    area: menu("Area", distinct(data.findings.flatMap(({ places }) => places.map(({ area }) => area)))),
    status: menu("Status", ["new", "existing"]),
    fix: menu("Fix", ["safe", "unsafe", "none"]),
  };
  const clear = el("button", { type: "button", onclick: () => setFilters({}) }, "Clear");
  const count = el("p.muted.count", { role: "status" });
  const list = el("div");
  const section = el("section.card", {}, el("div.filters", {}, Object.values(filters), clear), count, list);

  function draw() {
    const wanted = Object.fromEntries(Object.entries(filters).map(([name, input]) => [name, input.value]));
    const matching = data.findings.flatMap((finding) => narrowed(finding, wanted));
    clear.disabled = !Object.values(wanted).some(Boolean);
    count.textContent = `${number(matching.length)} of ${counted(data.findings.length, "finding")}`;
    fill(list, matching.length ? paged(matching, findingRow) : el("p.empty", {}, "Nothing matches."));
  }
  function setFilters(wanted) {
    for (const [name, input] of Object.entries(filters)) input.value = wanted[name] ?? "";
    draw();
  }
  function filterBy(wanted) {
    setFilters({ status: "new", ...wanted });
    section.scrollIntoView();
  }
  if (!data.findings.length) return el("p.card.empty", {}, "No findings.");
  draw();
  return [tiles(filterBy), data.heatMap.rows.length > 0 && heatMap(filterBy), section];
}

/** The finding with the places that match put first, or nothing if the filters leave it out. */
function narrowed(finding, wanted) {
  if (!hasTraits(finding, wanted)) return [];
  const matches = (place) =>
    (!wanted.area || place.area === wanted.area) &&
    hasWords(`${finding.rule} ${finding.message} ${place.message} ${place.path}`, wanted.text);
  const first = finding.places.filter(matches);
  return first.length ? [{ ...finding, places: [...new Set([...first, ...finding.places])] }] : [];
}

function hasTraits(finding, wanted) {
  const isOfRule = !wanted.rule || [finding.rule, finding.heading].includes(wanted.rule);
  return isOfRule && ["severity", "status", "fix"].every((name) => !wanted[name] || finding[name] === wanted[name]);
}

function tiles(filterBy) {
  const tile = (look, wanted, noun, plural) => {
    const count = data.findings.filter((finding) => hasTraits(finding, { status: "new", ...wanted })).length;
    const properties = { type: "button", disabled: !count, onclick: () => filterBy(wanted) };
    return el(`button.card.tile.${look}`, properties, el("b", {}, number(count)), count === 1 ? noun : plural);
  };
  return el(
    "div.tiles",
    {},
    SEVERITIES.map((severity) => tile(severity, { severity }, severity, `${severity}s`)),
    tile("passed", { fix: "safe" }, "has a safe fix", "have a safe fix"),
    tile("existing", { status: "existing" }, "existing", "existing"),
  );
}

function findingRow(finding) {
  const [first, ...others] = finding.places;
  // The first sentence, which no full stop between backticks ends.
  const [headline] = finding.message.match(/^(?:`[^`]*`|[^.]|\.(?!\s))*\.?/);
  const tag = (text) => el("span.tag", {}, text);
  const summary = [
    el(`span.badge.${finding.severity}`, {}, finding.severity),
    el(
      "span.what",
      {},
      el("span.message", {}, prose(headline), el("span.rest", {}, prose(finding.message.slice(headline.length)))),
      el(
        "span.facts",
        {},
        el("span.rule-id", { title: data.rules[finding.rule] }, finding.rule),
        first.path ? pathName(placeName(first)) : "the whole change",
        others.length > 0 && tag(`+${counted(others.length, "place")}`),
        finding.status === "existing" && tag("existing"),
        finding.confidence !== "certain" && tag(finding.confidence),
        finding.fix !== "none" && tag(`${finding.fix} fix`),
      ),
    ),
  ];
  const otherPlace = (place) => folded("details.place", pathName(placeName(place)), () => placeBody(place));
  return folded("details.finding", summary, () => [
    placeBody(first),
    others.length > 0 && [el("h3", {}, "Also at"), paged(others, otherPlace, 20)],
  ]);
}

function placeBody(place) {
  const { message, cause, evidence, fix } = place;
  return [
    message !== "" && el("p", {}, prose(message)),
    excerpt(place, data.context),
    cause && [el("h3", {}, "Caused by"), pathName(placeName(cause)), excerpt(cause, 0)],
    evidence.length > 0 && [el("h3", {}, "Proof"), el("ul.proof", {}, evidence.map((step) => proofStep(step, place)))],
    fix && [
      el("h3", {}, fix.safe ? "Safe fix" : "Fix, which may change behaviour"),
      el("p", {}, prose(fix.description)),
      fix.edits.map(([path, rows]) => sideBySide(rows, pathName(path), "fixed")),
    ],
  ];
}

function proofStep(step, place) {
  const isElsewhere = step.path && !(step.path === place.path && step.line === place.line);
  return el(
    "li",
    {},
    el("p", {}, prose(step.text), " ", isElsewhere ? pathName(placeName(step)) : null),
    isElsewhere && !step.output ? excerpt(step, 0) : null,
    step.output ? el("pre", {}, step.output) : null,
  );
}

/** A place's lines, as far as the page holds them. With context around them, they are marked. */
function excerpt({ path, line, endLine = line }, context) {
  const lines = sources.get(path);
  if (!lines || !line) return null;
  const rows = [];
  let at = Math.max(1, line - context);
  for (; at <= endLine + context && lines.has(at); at++) {
    const look = context && line <= at && at <= endLine ? "marked" : "";
    rows.push(el(`tr.${look}`, {}, el("td.line", {}, at), el("td", {}, lines.get(at))));
  }
  if (at <= endLine) rows.push(el("tr.gap", {}, el("td.line"), el("td", {}, `⋯ to line ${endLine}`)));
  return el("table.code", {}, rows);
}
