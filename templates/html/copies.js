function copiesView() {
  return chooser(data.families, {
    label: "Search copies",
    text: ({ source, copies }) => [source, ...copies.map(({ path }) => path)].join(" "),
    row: (family) => fileCard(family.source, familyFacts(family)),
    detail: (family) => [
      el("h2", {}, pathName(family.source)),
      el(
        "p.muted",
        {},
        family.declared
          ? "The repository declares that these files are copies of this one."
          : "These files have the same name and much the same text. Nothing declares that they must agree.",
      ),
      paged(family.copies, (copy) => copyRow(family, copy), 20),
    ],
  });
}

function familyFacts({ declared, copies }) {
  const drifted = copies.filter(({ state }) => state !== "same").length;
  const look = !drifted ? "passed" : declared ? "error" : "note";
  return [
    counted(copies.length, "copy", "copies"),
    declared && el("span.tag", {}, "declared"),
    el(`span.badge.${look}`, {}, drifted ? `${drifted} drifted` : "in step"),
  ];
}

function copyRow(family, copy) {
  const look = copy.state === "same" ? "passed" : family.declared ? "error" : "note";
  const label = copy.rows.length ? counted(copy.lines, "line") : copy.state;
  const summary = [el(`span.badge.${look}`, {}, label), pathName(copy.path)];
  if (!copy.rows.length) return el("p.copy", {}, summary);
  const drift = () => [
    sideBySide(copy.rows, pathName(family.source), pathName(copy.path)),
    copy.cut && el("p.muted", {}, "Only the first differences are shown."),
  ];
  return folded("details.copy", summary, drift, copy === family.copies[0]);
}
