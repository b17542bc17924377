// Suggests leaderboards while one types, and fills in a form's task, dataset and metric.

import { complain, element, failure, on, request, root } from "./dom.js";

const listOf = (input) => input.closest(".picker").querySelector("[role=listbox]");

function offer(input, options) {
  listOf(input).replaceChildren(...options);
  listOf(input).hidden = !options.length;
  input.ariaExpanded = String(options.length > 0);
  if (options.length) options[0].ariaSelected = "true";
}

function option(input, name) {
  const about = element("small", {}, ` ${name.task}${name.in_store ? " · in the store" : ""}`);
  const onclick = () => {
    for (const part of ["task", "dataset", "metric"]) {
      input.form.elements[`fields.${part}`].value = name[part];
    }
    input.value = "";
    offer(input, []);
    input.form.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return element("div", { role: "option", onclick }, `${name.dataset} · ${name.metric}`, about);
}

on("input", "[data-picker]", async (input) => {
  const typed = input.value;
  if (!typed.trim()) return offer(input, []);
  try {
    const response = await request(`${root}/api/names?${new URLSearchParams({ q: typed })}`);
    if (!response.ok) throw await failure(response);
    const names = await response.json();
    if (input.value === typed) offer(input, names.map((name) => option(input, name)));
  } catch (error) {
    complain(error);
  }
});

document.addEventListener("keydown", (event) => {
  const input = event.target;
  if (!input.matches("[data-picker]") || !input.value) return;
  const options = [...listOf(input).children];
  const place = options.findIndex((item) => item.ariaSelected === "true");
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (by && options.length) {
    const next = options.at((place + by) % options.length);
    options[place].ariaSelected = "false";
    next.ariaSelected = "true";
    next.scrollIntoView({ block: "nearest" });
  } else if (event.key === "Enter") options[place]?.click();
  else if (event.key === "Escape" && options.length) offer(input, []);
  else return;
  event.preventDefault();
}, true);
