// Elements are built here and never from markup, so that users' text stays text.

export const byId = (id) => document.getElementById(id);

/** `el("p.quiet", {title}, ...children)`. A property such as `--share` sets that CSS variable. */
export function el(selector, properties = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else element[key] = value;
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

/** Isolated, so that right-to-left text cannot reorder its neighbours. */
export const text = (value) => el("bdi", { title: value }, value);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const scoreText = (score) => (score === null ? "–" : score.toFixed(Math.abs(score) < 10 ? 2 : 1));

export const button = (selector, label, onclick, properties) =>
  el(`button${selector}`, { onclick, ...properties }, label);
