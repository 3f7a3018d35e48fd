"use strict";
// Draws the chosen ancestor of the champion. The words of each step are in the page already.

// The nodes and connections of `shape` that `before` lacks.
function novelties(shape, before) {
  const oldNodes = new Set(before.nodes.map(([id]) => id));
  const oldLinks = new Set(before.links.map(linkName));
  return {
    nodes: shape.nodes.map(([id]) => id).filter((id) => !oldNodes.has(id)),
    links: shape.links.map(linkName).filter((name) => !oldLinks.has(name)),
  };
}

function drawAncestor({ networks, shapes, grid }, place, label) {
  const network = networks[place];
  const shape = shapes[network.shape];
  const parent = networks[place - 1] ?? network;
  const fresh = novelties(shape, shapes[parent.shape]);
  const [generation] = label.textContent.split(".");
  byId("ancestor-diagram").replaceChildren(networkPicture(network, shape, grid, fresh));
  byId("ancestor-size").textContent = `${generation}: ${shape.size}.`;
  byId("ancestor-rule").textContent = network.rule;
  byId("ancestor-sums").textContent = network.key;
}

inflated(byId("line-of-descent").textContent).json().then((diagrams) => {
  const choices = [...byId("ancestors").querySelectorAll("input")];
  choices.forEach((choice, place) => {
    choice.onchange = () => drawAncestor(diagrams, place, choice.parentElement);
  });
  choices[0].checked = true;
  choices[0].onchange();
  byId("descent").ariaBusy = "false";
});
