// Shows a score's evidence: in the page's own panel if it has one, or else in the drawer.

import { complain, element, fetchHtml, isPlainClick, on, remember, sentence } from "./dom.js";

const drawer = document.getElementById("drawer");
const fetched = new Map();
let shown = null;
let latestShow = 0;

export const panel = () => document.querySelector("[data-panel]");
export const addressOf = (link) => link.getAttribute("href");
export const linkTo = (address) => links().find((link) => addressOf(link) === address);
export const shownAddress = () => shown;
export const isLoading = () => panel().ariaBusy === "true";
export const forget = () => fetched.clear();

export function links() {
  const all = [...document.querySelectorAll("main [data-score]")];
  return all.filter((link) => !link.closest("details:not([open])"));
}

function load(address) {
  const url = new URL(address, location.href);
  url.searchParams.set("view", "panel");
  return fetchHtml(url);
}

export function prefetch(link) {
  if (!link || fetched.has(addressOf(link))) return;
  const loading = load(addressOf(link));
  fetched.set(addressOf(link), loading);
  loading.then(
    (page) => {
      const picture = page.querySelector("image");
      if (picture) new Image().src = addressOf(picture);
    },
    () => fetched.delete(addressOf(link)),
  );
}

export async function show(address) {
  const turn = ++latestShow;
  const loading = fetched.get(address) ?? load(address);
  fetched.delete(address);
  shown = address;
  markShown();
  if (drawer.contains(panel())) {
    if (history.state?.evidence) history.replaceState({ evidence: address }, "");
    else remember({ evidence: address });
  }
  panel().ariaBusy = "true";
  const content = await loading.then(
    (page) => page.querySelector("article"),
    (error) => element("p", { className: "none" }, sentence(error.message)),
  );
  if (turn !== latestShow) return;
  panel().replaceChildren(content);
  panel().ariaBusy = "false";
  if (drawer.contains(panel())) {
    drawer.hidden = false;
    drawer.focus();
  }
  linkTo(address)?.scrollIntoView({ block: "nearest" });
  if (!drawer.contains(panel()) && innerWidth <= 900) panel().scrollIntoView();
  fitPictures(panel());
  panel().querySelector("form:not([hidden]) input:not([type=hidden])")?.focus();
  document.dispatchEvent(new Event("evidence"));
}

export function markShown() {
  for (const link of document.querySelectorAll("main [data-score]")) {
    link.ariaCurrent = addressOf(link) === shown ? "true" : null;
  }
}

export function step(by) {
  const all = links();
  const next = all[all.indexOf(linkTo(shown)) + by];
  if (next) show(addressOf(next));
}

// Opens or closes the drawer as it was in this entry of the history.
export function restore() {
  const address = history.state?.evidence;
  if (address && address !== shown) show(address);
  else if (!address) closeDrawer();
}

export function closeDrawer() {
  if (!shown || !drawer.contains(panel())) return;
  if (history.state?.evidence) history.replaceState({ isSpare: true }, "");
  linkTo(shown)?.focus({ preventScroll: true });
  latestShow += 1;
  drawer.hidden = true;
  panel().replaceChildren();
  panel().ariaBusy = "false";
  shown = null;
  markShown();
}

export function fitPictures(within) {
  for (const sheet of within.querySelectorAll(".sheet")) {
    const svg = sheet.firstElementChild;
    svg.style.setProperty("--points", svg.viewBox.baseVal.width);
    svg.style.setProperty("--shape", svg.viewBox.baseVal.width / svg.viewBox.baseVal.height);
    svg.querySelector("image").onerror = () => complain(new Error("the page could not be drawn"));
    const mark = svg.querySelector(".mark")?.getBoundingClientRect();
    if (!mark) continue;
    // Only as far as needed, so that the headers stay in view if they can.
    const frame = sheet.getBoundingClientRect();
    sheet.scrollBy(Math.max(mark.right + 30 - frame.right, 0), Math.max(mark.bottom + 40 - frame.bottom, 0));
  }
}

on("click", "[data-score], [data-dot]", (link, event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  show(addressOf(link));
});
addEventListener("resize", () => fitPictures(panel()));
on("click", "[data-close]", closeDrawer);
