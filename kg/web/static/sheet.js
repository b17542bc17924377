// The table editor: a cursor and a selection on the grid, and a form for what they hold.

import { complain, counted, element, on, reloadMain, request, root, sentence } from "./dom.js";
import { save } from "./review.js";
import { inTurn } from "./writing.js";

const AXES = ["row", "column"];
const STEPS = { ArrowUp: ["row", -1], ArrowDown: ["row", 1], ArrowLeft: ["column", -1], ArrowRight: ["column", 1] };
const COMPLETED = ["dataset", "subset", "metric", "protocol", "task", "model"];

const sheet = () => document.querySelector("[data-sheet]");
const form = () => document.querySelector("[data-inspector]");
const inputs = () => [...form().querySelectorAll("input")];
const placeOf = (cell) => ({ row: Number(cell.dataset.row), column: Number(cell.dataset.column) });
const cellAt = ({ row, column }) => sheet().rows[row]?.cells[column];

// Row 0 and column 0 are the headings, so a cursor there stands for a whole line.
let cursor = { row: 0, column: 0 };
const marked = { row: new Set(), column: new Set() };

function selection() {
  const isMarked = AXES.some((axis) => marked[axis].size);
  const lines = (axis) => (isMarked ? [...marked[axis]] : [cursor[axis]].filter(Boolean));
  return { row: lines("row"), column: lines("column") };
}

function title(chosen) {
  const named = (axis) => {
    if (chosen[axis].length !== 1) return counted(chosen[axis].length, axis);
    const heading = cellAt({ row: 0, column: 0, [axis]: chosen[axis][0] });
    return `${axis} ${heading.querySelector(".printed").textContent}`;
  };
  return sentence(AXES.filter((axis) => chosen[axis].length).map(named).join(", ") || "the whole table");
}

function fill(cells) {
  const results = cells.filter((cell) => cell.matches(".result"));
  const all = (results.length ? results : cells).map((cell) => JSON.parse(cell.dataset.fields));
  for (const input of inputs()) {
    const values = new Set(all.map((fields) => fields[input.name]));
    input.value = values.size === 1 ? [...values][0] : "";
    input.placeholder = values.size > 1 ? "several" : "";
    delete input.dataset.touched;
    if (["value", "spread"].includes(input.name)) input.labels[0].hidden = cells.length !== 1;
  }
  const conditions = all.map((fields) => fields.conditions.split("; "));
  const shared = conditions[0]?.filter((item) => conditions.every((others) => others.includes(item)));
  form().elements.conditions.value = shared?.join("; ") ?? "";
}

function offer({ field, value, why }, place) {
  const button = element("button", { type: "button", className: "small", title: why });
  button.append(element("kbd", {}, place + 1), ` ${field}: ${value || "none"}`);
  if (why === "corrected before") button.classList.add("primary");
  Object.assign(button.dataset, { key: place + 1, request: JSON.stringify({ fields: { [field]: value } }) });
  return button;
}

function draw() {
  const chosen = selection();
  const holds = (place) => AXES.every((axis) => !chosen[axis].length || chosen[axis].includes(place[axis]));
  const isWhole = AXES.every((axis) => !chosen[axis].length);
  for (const cell of sheet().querySelectorAll("th, td")) {
    const place = placeOf(cell);
    const isSelected = cell.matches("td") ? holds(place) : AXES.some((axis) => chosen[axis].includes(place[axis]));
    cell.ariaSelected = String(isSelected && !isWhole);
    cell.tabIndex = cell === cellAt(cursor) ? 0 : -1;
  }
  for (const spot of document.querySelectorAll("[data-spot]")) {
    const [row, column] = spot.dataset.spot.split(".").map(Number);
    spot.classList.toggle("chosen", holds({ row, column }) && !isWhole);
  }
  form().querySelector("h2").textContent = title(chosen);
  fill([...sheet().querySelectorAll("[data-fields]")].filter((cell) => holds(placeOf(cell))));
  form().querySelector("[data-offered]").replaceChildren(...JSON.parse(cellAt(cursor).dataset.offers ?? "[]").map(offer));
  cellAt(cursor).focus();
}

function toggle() {
  for (const axis of AXES.filter((each) => cursor[each])) {
    if (!marked[axis].delete(cursor[axis])) marked[axis].add(cursor[axis]);
  }
}

function extendTo(place) {
  for (const axis of AXES) {
    const [first, last] = [cursor[axis], place[axis]].sort((a, b) => a - b);
    for (let line = Math.max(first, 1); line <= last; line += 1) marked[axis].add(line);
  }
}

const unmark = () => AXES.forEach((axis) => marked[axis].clear());

function send({ whole, ...asked }) {
  const [rows, columns] = AXES.map((axis) => (whole ? [] : selection()[axis].map((line) => `#${line}`)));
  sheet().ariaBusy = "true";
  inTurn(async () => {
    const { paper, table, version } = sheet().dataset;
    try {
      await save({ action: "table", paper, table, version, rows, columns, ...asked });
      unmark();
      await reloadMain();
    } catch (error) {
      // After a conflict the curator has to see what the other one did.
      if (error.status === 409) await reloadMain();
      sheet().ariaBusy = "false";
      const place = error.status === 400 ? form().querySelector(".problem") : document.querySelector("[data-trouble]");
      Object.assign(place, { textContent: `Not saved: ${error.message}`, hidden: false });
    }
  }).catch(complain);
}

function edit() {
  const chosen = selection();
  const { modelsIn } = sheet().dataset;
  const isCell = AXES.every((axis) => chosen[axis].length === 1);
  const input = form().elements[isCell ? "value" : chosen[modelsIn].length ? "model" : "dataset"];
  input.focus();
  input.select();
}

function press(event) {
  const control = [...document.querySelectorAll("main [data-key]")].find((each) => each.dataset.key === event.key);
  if (event.key in STEPS) {
    const [axis, by] = STEPS[event.key];
    const next = { ...cursor, [axis]: cursor[axis] + by };
    if (!cellAt(next)) return true;
    if (event.shiftKey) extendTo(next);
    cursor = next;
  } else if (event.key === " " && sheet().contains(event.target)) toggle();
  else if (event.key === "Escape") unmark();
  else if (event.key === "Enter" && sheet().contains(event.target)) return edit() ?? true;
  else if (control && !event.repeat) {
    if (control.matches("input")) {
      control.focus();
      control.select();
    } else control.click();
    return true;
  } else return false;
  draw();
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!sheet() || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (!event.target.matches("input")) {
    if (press(event)) event.preventDefault();
  } else if (event.key === "Escape" && form().contains(event.target)) draw();
}, true);

on("click", "[data-sheet] :is(th, td)", (cell, event) => {
  const toggles = event.ctrlKey || event.metaKey;
  if (event.shiftKey) extendTo(placeOf(cell));
  else if (!toggles) unmark();
  else if (AXES.every((axis) => !marked[axis].size)) toggle();
  cursor = placeOf(cell);
  if (toggles) toggle();
  draw();
});
on("dblclick", "[data-sheet] :is(th, td)", edit);
on("click", "[data-request]", (button) => send(JSON.parse(button.dataset.request)));

on("submit", "[data-inspector]", (_, event) => {
  event.preventDefault();
  const touched = inputs().filter((input) => "touched" in input.dataset);
  if (touched.length) send({ fields: Object.fromEntries(touched.map((input) => [input.name, input.value])) });
  else draw();
});

on("input", "[data-inspector] input", async (input) => {
  input.dataset.touched = "";
  if (!COMPLETED.includes(input.name)) return;
  const asked = { field: input.name, q: input.value, dataset: form().elements.dataset.value };
  const response = await request(`${root}/api/completions?${new URLSearchParams(asked)}`).catch(complain);
  if (!response?.ok) return;
  const names = await response.json();
  // The label keeps a name that fits only by an alias from being filtered out by the browser.
  const option = (value) => element("option", { value, label: value.includes(asked.q) ? "" : `also “${asked.q}”` });
  if (input.value === asked.q) input.list?.replaceChildren(...names.map(option));
});

document.addEventListener("shown", () => sheet() && draw());
