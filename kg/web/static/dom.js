// Builds elements from text, never from HTML, and swaps in pages from the server.

export const root = document.documentElement.dataset.root;

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handler(target, event);
  });
}

export const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export async function failure(response) {
  const text = await response.text();
  const error = (message) => Object.assign(new Error(message), { status: response.status });
  try {
    return error(JSON.parse(text).detail);
  } catch {
    return error(text.trim() || `the server answered ${response.status}`);
  }
}

export async function request(url, options) {
  try {
    return await fetch(url, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("the server cannot be reached");
  }
}

export async function fetchHtml(url) {
  const response = await request(url);
  if (!response.ok) throw await failure(response);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

const address = () => location.pathname + location.search;
let latestLoad = 0;
let loaded = address();

export const isStale = () => loaded !== address();

// Adds a view for Back to return from. An entry whose evidence was closed is used again.
export function remember(state, url) {
  history[history.state?.isSpare ? "replaceState" : "pushState"](state, "", url);
  loaded = address();
}

// Keeps the scroll position, what is unfolded, and the focus. With `keepsFilters` the form stays
// in the page, so that nothing typed meanwhile is lost.
export async function reloadMain(url = location.href, { keepsFilters = false } = {}) {
  const load = ++latestLoad;
  const isNew = url !== location.href;
  const fresh = (await fetchHtml(url)).querySelector("main");
  if (load !== latestLoad) return;
  const main = document.querySelector("main");
  for (const details of main.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  const [folds, freshFolds] = [main, fresh].map((each) => each.querySelector("[data-folds]"));
  if (folds) freshFolds?.toggleAttribute("open", folds.open);
  const controls = () => [...document.querySelectorAll("main [data-filters] [name], main thead a")];
  const active = document.activeElement;
  const fromEnd = controls().includes(active) ? controls().indexOf(active) - controls().length : null;
  document.dispatchEvent(new Event("leaving"));
  if (keepsFilters) {
    const parts = [...fresh.children];
    folds.querySelector("[data-conditions]").replaceWith(fresh.querySelector("[data-conditions]"));
    for (const child of [...main.children]) if (child !== folds) child.remove();
    folds.before(...parts.slice(0, parts.indexOf(freshFolds)));
    folds.after(...parts.slice(parts.indexOf(freshFolds) + 1));
  } else main.replaceWith(fresh);
  if (fromEnd && !active.isConnected) controls().at(fromEnd)?.focus({ preventScroll: true });
  if (isNew) remember({ evidence: history.state?.evidence }, url);
  loaded = address();
  document.dispatchEvent(new Event("shown"));
}

let toastTimer;

export function toast(text, { failed = false, undo = null } = {}) {
  const box = document.getElementById("toast");
  box.replaceChildren(element("span", {}, sentence(text)));
  if (undo) box.append(element("button", { type: "button", onclick: undo }, "Undo"));
  box.classList.toggle("failed", failed);
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), failed ? 15000 : 7000);
}

export const complain = (error) => toast(error.message, { failed: true });
