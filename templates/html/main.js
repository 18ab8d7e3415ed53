/** Skipped files, dismissed findings and notices: each is a rule or a kind, a place and a text. */
function remarksView(introduction, remarks) {
  const row = ({ label, place, text }) =>
    el("p.remark", {}, prose(text), el("span.facts", {}, el("span.rule-id", {}, label), pathName(place)));
  return el("section.card", {}, el("p.muted", {}, introduction), paged(remarks, row));
}

const sections = [
  ["findings", "Findings", data.findings, findingsView],
  ["recipes", "Recipes", data.recipes, recipesView],
  ["copies", "Copies", data.families, copiesView],
  ["configs", "Configs", data.configs, configsView],
  ["notices", "Notices", data.notices, () => remarksView("No faults, but worth knowing.", data.notices)],
  ["dismissed", "Dismissed", data.dismissed, () => remarksView("Waived, or refuted by the model.", data.dismissed)],
  ["skipped", "Not checked", data.skipped, () => remarksView("The report says nothing of these.", data.skipped)],
]
  .filter(([name, , items]) => name === "findings" || items.length)
  .map(([name, title, items, view]) => ({
    view,
    link: el("a", { href: `#${name}` }, title, el("span.tag", {}, number(items.length))),
  }));

function showSection() {
  const shown = sections.find(({ link }) => link.hash === location.hash) ?? sections[0];
  for (const section of sections) section.link.ariaCurrent = section === shown;
  shown.node ??= el("div.view", {}, shown.view());
  fill(document.querySelector("main"), shown.node);
}

document.getElementById("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
};
fill(document.querySelector("nav"), sections.map(({ link }) => link));
addEventListener("hashchange", showSection);
showSection();
