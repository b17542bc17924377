// Verdicts, corrections and undo, by mouse or keyboard.

import { complain, element, on, reloadMain, root, sentence, toast } from "./dom.js";
import * as view from "./panel.js";
import { correct, inTurn, removePaper, takeBack } from "./writing.js";

const made = [];
const queue = () => document.querySelector("[data-queue]");
const editor = () => view.panel().querySelector("[data-editor]");

function markDone(address, action) {
  const link = view.linkTo(address);
  if (!link) return;
  const left = document.querySelector("[data-left]");
  left.dataset.left = Number(left.dataset.left) + ("done" in link.dataset) - Boolean(action);
  left.textContent = Number(left.dataset.left).toLocaleString("en");
  link.querySelector(".problem")?.remove();
  if (action) link.dataset.done = action;
  else delete link.dataset.done;
}

function markUnsaved(address, action, error) {
  markDone(address, null);
  view.linkTo(address)?.append(element("small", { className: "problem" }, `Not saved (${action}): ${error.message}`));
}

function nextUndone() {
  const all = view.links();
  const place = all.indexOf(view.linkTo(view.shownAddress()));
  return [...all.slice(place + 1), ...all.slice(0, Math.max(place, 0))].find((a) => !a.dataset.done && !a.querySelector(".problem"));
}

function advance(address, action) {
  markDone(address, action);
  const next = nextUndone();
  if (next) view.show(view.addressOf(next));
  else inTurn(() => queue()?.querySelector(".problem") || reloadMain()).catch(complain);
}

export async function save(decision, address) {
  const correction = await correct(decision);
  made.push({ id: correction.id, address });
  toast(correction.summary, { undo: () => undo(correction.id) });
}

async function refresh(action, address) {
  view.forget();
  const paper = view.panel().dataset.paper;
  if (paper && action === "reject") return setTimeout(() => location.assign(paper));
  if (action === "reject" || action === "add") view.closeDrawer();
  await reloadMain();
  if (address && action !== "reject" && action !== "add") await view.show(address);
}

function judge(action) {
  const button = view.panel().querySelector(`[data-verdict=${action}]`);
  if (!button || button.disabled || view.isLoading()) return;
  const { iri: score, version } = button.closest("article").dataset;
  const address = view.shownAddress();
  for (const other of button.parentElement.children) other.disabled = true;
  const name = view.panel().querySelector("h2").textContent;
  const inQueue = Boolean(queue());
  const saving = inTurn(() =>
    save({ action, score, version }, address).catch((error) => {
      if (inQueue) markUnsaved(address, action, error);
      throw new Error(`${name} was not saved: ${error.message}`);
    }),
  );
  // The queue moves on at once. If saving fails, the result is open again and its row says why.
  if (inQueue) advance(address, action);
  saving.then(() => inQueue || refresh(action, address)).catch((error) => {
    complain(error);
    view.forget();
    if (inQueue && address !== view.shownAddress()) return;
    if (address) view.show(address);
    else reloadMain();
  });
}

// Passes over those that were undone elsewhere.
async function takeBackLatest() {
  for (; made.length; made.pop()) {
    try {
      return await takeBack(made.at(-1).id);
    } catch (error) {
      if (error.status !== 404) throw error;
    }
  }
}

function undo(id) {
  inTurn(async () => {
    const correction = await (id ? takeBack(id) : takeBackLatest());
    if (!correction) return toast("nothing to undo here; Review › Corrections lists earlier ones");
    const place = made.findIndex((item) => item.id === correction.id);
    const address = place < 0 ? null : made.splice(place, 1)[0].address;
    toast(`Undone: ${correction.summary}`);
    if (queue() && view.linkTo(address)) {
      view.forget();
      markDone(address, null);
      await view.show(address);
    } else {
      if (correction.action === "add" || !view.panel().querySelector("[data-iri]")) view.closeDrawer();
      await refresh("undo", queue() ? null : view.shownAddress());
    }
  }).catch(complain);
}

function edit() {
  if (!editor() || view.isLoading()) return;
  editor().hidden = false;
  editor().scrollIntoView({ block: "nearest" });
  editor().elements["fields.value"].select();
}

function cancel(form) {
  form.reset();
  if (form.closest("dialog")) form.closest("dialog").close();
  else if (form === editor()) form.hidden = true;
  else view.closeDrawer();
  if (form.contains(document.activeElement)) document.activeElement.blur();
}

function isChanged(control) {
  if (!control.options) return control.value !== control.defaultValue;
  return control.selectedIndex !== Math.max([...control.options].findIndex((o) => o.defaultSelected), 0);
}

function decisionOf(form) {
  const decision = {};
  for (const control of form.querySelectorAll("[name]")) {
    const [name, field] = control.name.split(".");
    if (field) {
      decision.fields ??= {};
      if (!("changesOnly" in form.dataset) || isChanged(control)) decision.fields[field] = control.value;
    } else if (control.type === "checkbox") decision[name] = control.checked;
    else if (control.value) decision[name] = control.value;
  }
  return decision;
}

on("submit", "[data-correction]", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const decision = decisionOf(form);
  const address = view.panel().contains(form) ? view.shownAddress() : null;
  form.ariaBusy = "true";
  try {
    await inTurn(() => save(decision, decision.action === "add" ? null : address));
    // A control named "dataset" hides the form's own.
    const then = form.getAttribute("data-then");
    if (then) location.assign(then + (decision.name ? `?${new URLSearchParams({ name: decision.name })}` : ""));
    else if (decision.whole_table && queue()) await refresh(decision.action, null);
    else if (queue()) advance(address, decision.action);
    else await refresh(decision.action, address);
  } catch (error) {
    const problem = form.isConnected && form.querySelector(".problem");
    if (problem) Object.assign(problem, { textContent: sentence(error.message), hidden: false });
    else complain(error);
  } finally {
    form.ariaBusy = "false";
  }
});
on("input", "[data-editor]", (form) => {
  const offer = form.querySelector("[data-when-moved]");
  if (!offer) return;
  offer.hidden = !["task", "dataset", "metric", "split"].some((name) => isChanged(form.elements[`fields.${name}`]));
  if (offer.hidden) offer.control.checked = false;
});
on("click", "[data-remove]", (button) => {
  inTurn(() => removePaper(button.dataset.remove)).then(() => location.assign(`${root}/`), complain);
});
on("click", "[data-verdict]", (button) => judge(button.dataset.verdict));
on("click", "[data-edit]", edit);
on("click", "[data-cancel]", (button) => cancel(button.form));
on("click", "[data-undo]", (button) => undo(button.dataset.undo));

const KEYS = {
  j: () => view.step(1),
  k: () => view.step(-1),
  a: () => queue() && judge("accept"),
  r: () => queue() && judge("reject"),
  c: edit,
  u: () => "writable" in document.body.dataset && undo(),
  "/": () => document.querySelector("[role=search] input").select(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.defaultPrevented) return;
  const isEditing = editor()?.hidden === false;
  if (event.key === "Escape") return isEditing ? cancel(editor()) : view.closeDrawer();
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
  const handler = Object.hasOwn(KEYS, event.key) && KEYS[event.key];
  if (!handler || isTyping || isEditing || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  handler();
});

document.addEventListener("evidence", () => queue() && view.prefetch(nextUndone()));
document.addEventListener("shown", () => {
  if (queue()) view.show(view.addressOf(view.links()[0]));
  else view.markShown();
});
