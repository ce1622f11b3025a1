// Build elements, and bring the page in line with them. Strings only ever become text nodes.

const HANDLERS = ["onclick", "onchange", "oninput", "onkeydown"];
const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  alert: "M8 4.5v4.2M8 11.4v.1",
  check: "M4.5 8.3l2.4 2.4 4.6-5",
  chevron: "M6 4l4 4-4 4",
  cross: "M5.2 5.2l5.6 5.6m0-5.6l-5.6 5.6",
  dash: "M5 8h6",
  detour: "M3 10.5h.8c2.4 0 1.2-5 4.2-5s1.8 5 4.2 5h.8",
  pause: "M6.2 5.2v5.6m3.6-5.6v5.6",
  spin: "M8 3.5A4.5 4.5 0 1 1 3.5 8",
  undo: "M6 4L3.5 6.5 6 9M3.5 6.5h6a3 3 0 0 1 0 6H7",
};

/** `h("p.note", {title}, ...children)`. A false or missing attribute or child is left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (name === "key") element.dataset.key = value;
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function shape(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function icon(name) {
  const attributes = { viewBox: "0 0 16 16", class: `icon ${name}`, "aria-hidden": "true" };
  return shape("svg", attributes, shape("path", { d: ICONS[name] }));
}

/** Nodes that stay are kept, and with them the focus, the selection and each scroll position. */
export function update(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const nodes = wanted.map((node) => {
    const kept = spare.get(identity(node))?.shift();
    return kept ? revised(kept, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function identity(node) {
  return node.dataset?.key ?? `${node.nodeName}.${node.classList?.[0]}`;
}

function revised(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  for (const name of HANDLERS) node[name] = model[name];
  update(node, [...model.childNodes]);
  return node;
}
