const RECIPE_LOOKS = { broken: "error", unknown: "unknown", launches: "passed" };

function recipesView() {
  const inState = (state) => data.recipes.filter((recipe) => recipe.state === state);
  const states = Object.keys(RECIPE_LOOKS);
  const search = searchBox("Search configs, scripts and programs", draw);
  const list = el("div");
  let chosen = null;
  const tiles = states.map((state) => {
    const count = inState(state).length;
    const choose = () => {
      chosen = chosen === state ? null : state;
      draw();
    };
    const properties = { type: "button", disabled: !count, onclick: choose };
    const noun = state === "launches" && count !== 1 ? "launch" : state;
    return el(`button.card.tile.${RECIPE_LOOKS[state]}`, properties, el("b", {}, number(count)), noun);
  });

  function draw() {
    states.forEach((state, index) => (tiles[index].ariaPressed = state === chosen));
    const matching = (chosen ? [chosen] : states)
      .flatMap(inState)
      .filter(({ kind, path, programs, schemas }) => hasWords([kind, path, ...programs, ...schemas].join(" "), search.value));
    fill(list, matching.length ? paged(matching, recipeRow) : el("p.empty", {}, "Nothing matches."));
  }
  draw();
  const scope = `${data.coverage} Nothing was run: a recipe launches as far as its program's source shows.`;
  return [
    el("div.tiles", {}, tiles),
    el("section.card", {}, el("div.filters", {}, search), el("p.muted.count", {}, scope), list),
  ];
}

function recipeRow(recipe) {
  const { state, fault, reason, setting } = recipe;
  const names = (label, items) => items.length > 0 && el("span", {}, prose(`${label} \`${items.join("`, `")}\``));
  return el(
    "p.remark.recipe",
    {},
    el(`span.badge.${RECIPE_LOOKS[state]}`, {}, state),
    el(
      "span.what",
      {},
      pathName(placeName(recipe)),
      fault && el("span", {}, prose(fault.text), " ", el("span.muted", {}, faultPlace(recipe))),
      reason && el("span", {}, prose(`Not checked: ${reason}.`), setting && [" To link it, set ", el("code", {}, setting)]),
      el("small.facts", {}, el("span.tag", {}, recipe.kind), names("program", recipe.programs), names("schema", recipe.schemas)),
    ),
  );
}

function faultPlace({ path, fault }) {
  return fault.path === path ? `Line ${fault.line}.` : pathName(placeName(fault));
}
