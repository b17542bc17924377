// What every page has: menus, dialogs, filters and the reviewer's name.

import { complain, isPlainClick, isStale, on, reloadMain } from "./dom.js";
import { fitPictures, restore } from "./panel.js";
import "./picker.js";
import "./query.js";
import "./review.js";
import "./sheet.js";
import "./uploads.js";
import { reviewer, signAs } from "./writing.js";

on("click", "[data-dialog]", (button) => document.getElementById(button.dataset.dialog).showModal());
on("change", "#reviewer", (input) => {
  signAs(input.value.trim());
  input.value = reviewer();
  input.blur();
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.firstElementChild.contains(event.target)) menu.open = false;
  }
});

on("click", "[data-in-place]", (link, event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  reloadMain(link.href).catch(complain);
});

function filter(form, event) {
  event.preventDefault();
  if (!form.reportValidity()) return;
  const order = [...new URLSearchParams(location.search)].filter(([name]) => /^(sort|descending)$/.test(name));
  const url = new URL(location.href);
  url.search = new URLSearchParams([...new FormData(form), ...order].filter(([, value]) => value));
  reloadMain(url.href, { keepsFilters: true }).catch(complain);
}
on("change", "[data-filters]", filter);
on("submit", "[data-filters]", filter);

addEventListener("popstate", async () => {
  if (isStale()) await reloadMain().catch(complain);
  restore();
});

document.addEventListener("shown", () => {
  fitPictures(document.querySelector("main"));
  const name = document.getElementById("reviewer");
  if (name) name.value = reviewer();
  for (const time of document.querySelectorAll("time")) time.title = new Date(time.dateTime).toLocaleString();
});

const narrow = matchMedia("(max-width: 720px)");
function fold() {
  for (const details of document.querySelectorAll("[data-folds]")) details.open = !narrow.matches;
}
narrow.addEventListener("change", fold);
fold();
document.dispatchEvent(new Event("shown"));
restore();
