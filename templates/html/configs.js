function configsView() {
  const byPath = new Map(data.configs.map((config) => [config.path, { ...config, children: [] }]));
  for (const { path, parents } of data.configs) for (const parent of parents) byPath.get(parent).children.push(path);

  /** The files that are reached by following `direction`, as nested lists. Each is expanded once. */
  function lineage(config, direction, choose, seen = new Set([config])) {
    const item = (path) => {
      const next = byPath.get(path);
      const folder = config.path.slice(0, config.path.lastIndexOf("/") + 1);
      const name = path.startsWith(folder) ? path.slice(folder.length) : path;
      const link = el("button.link", { type: "button", title: path, onclick: () => choose(next) }, pathName(name));
      const line = el("span.facts", {}, link, configFacts(next));
      return el("li", {}, line, !seen.has(next) && lineage(next, direction, choose, seen.add(next)));
    };
    return config[direction].length > 0 && el("ul.lineage", {}, config[direction].map(item));
  }
  const widestFirst = [...byPath.values()].sort((one, other) => other.children.length - one.children.length);
  return chooser(widestFirst, {
    label: "Search configs",
    text: ({ path }) => path,
    row: (config) => fileCard(config.path, configFacts(config)),
    detail: (config, choose) => [
      el("h2", {}, pathName(config.path)),
      config.parents.length > 0 && [el("h3", {}, "Inherits from"), lineage(config, "parents", choose)],
      config.overrides.length > 0 && [el("h3", {}, "Overrides"), overridesTable(config.overrides)],
      config.children.length > 0 && [el("h3", {}, "Inherited by"), lineage(config, "children", choose)],
    ],
  });
}

function configFacts({ parents, children, overrides }) {
  const repeats = overrides.filter(({ repeats }) => repeats).length;
  return [
    parents.length > 0 && el("span", {}, counted(parents.length, "parent")),
    overrides.length > 0 && el("span", {}, counted(overrides.length, "override")),
    children.length > 0 && el("span", {}, `parent of ${number(children.length)}`),
    repeats > 0 && el("span.badge.warning", {}, `${number(repeats)} unchanged`),
  ];
}

function overridesTable(overrides) {
  const row = ({ key, value, inherited, origin, repeats }) =>
    el(
      "tr",
      {},
      el("td", {}, key),
      el("td", {}, value),
      el("td", {}, repeats ? el("span.badge.warning", {}, "unchanged") : inherited),
      el("td.muted", { title: origin }, origin.split("/").pop()),
    );
  const head = el("tr", {}, ["Key", "Here", "Inherited", "From"].map((title) => el("th", {}, title)));
  return el("table.listing", {}, head, overrides.map(row));
}
