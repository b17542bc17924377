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
  try {
    return new Error(JSON.parse(text).detail);
  } catch {
    return new Error(text.trim() || `the server answered ${response.status}`);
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

let latestLoad = 0;

// Keeps the scroll position, what is unfolded, and the focus among the filters.
export async function reloadMain(url = location.href) {
  const load = ++latestLoad;
  const fresh = (await fetchHtml(url)).querySelector("main");
  if (load !== latestLoad) return;
  const old = document.querySelector("main");
  for (const details of old.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  const folds = old.querySelector("[data-folds]");
  if (folds) fresh.querySelector("[data-folds]")?.toggleAttribute("open", folds.open);
  const controls = (main) => [...main.querySelectorAll("[data-filters] [name], thead a")];
  const focused = controls(old).indexOf(document.activeElement);
  document.dispatchEvent(new Event("leaving"));
  old.replaceWith(fresh);
  controls(fresh)[focused]?.focus({ preventScroll: true });
  if (url !== location.href) history.replaceState(null, "", url);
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
