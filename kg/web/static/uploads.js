// Sends dropped or chosen PDFs one by one, and follows each into the store.

import { complain, counted, element, on, reloadMain, request, root, sentence } from "./dom.js";
import { forget, show, shownAddress } from "./panel.js";
import { askForToken, authorization, inTurn } from "./writing.js";

const POLL_MILLISECONDS = 700;
const STEPS = { queued: "Waiting to be sent", sending: "Sending", waiting: "Waiting its turn", reading: "Reading" };

const box = document.getElementById("uploads");
const corner = box.parentElement;
const megabytes = Number(document.body.dataset.maxUpload);
let items = JSON.parse(sessionStorage.getItem("uploads") ?? "[]").filter((item) => item.id);
let polling = null;

const isOpen = (item) => item.state in STEPS;

function row(item) {
  if (item.state === "failed") {
    return element("li", {}, item.name, element("small", { className: "problem" }, sentence(item.error)));
  }
  if (item.state === "done") {
    const href = `${root}/paper/${item.paper_iri.split("/").slice(-2).join("/")}`;
    const warnings = item.warnings.length ? `, ${counted(item.warnings.length, "warning")}` : "";
    const found = element("small", {}, item.is_known ? "Already in the store" : counted(item.results, "result") + warnings);
    return element("li", {}, element("a", { href }, item.title ?? item.name), found);
  }
  const bar = element("progress", item.state === "reading" ? {} : { value: item.sent ?? 0 });
  return element("li", {}, item.name, element("small", {}, STEPS[item.state]), bar);
}

function draw() {
  const count = (state) => items.filter((item) => item.state === state).length;
  const failed = count("failed") ? `, ${count("failed")} failed` : "";
  const known = items.filter((item) => item.is_known).length;
  const held = known ? `, ${known} already in the store` : "";
  box.hidden = !items.length;
  box.querySelector("strong").textContent = `${count("done") - known} of ${counted(items.length, "paper")} added${held}${failed}`;
  box.querySelector("ul").replaceChildren(...items.map(row));
  sessionStorage.setItem("uploads", JSON.stringify(items));
}

function post(file, item) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `${root}/api/uploads?${new URLSearchParams({ name: file.name })}`);
    for (const header of Object.entries(authorization())) sending.setRequestHeader(...header);
    sending.responseType = "json";
    sending.upload.onprogress = (event) => {
      Object.assign(item, { state: "sending", sent: event.loaded / (event.total || 1) });
      draw();
    };
    sending.onload = () => resolve(sending);
    sending.onerror = () => reject(new Error("it could not be sent"));
    sending.send(file);
  });
}

async function send(file, item) {
  try {
    if (file.size > megabytes * 1e6) throw new Error(`the file is larger than ${megabytes} MB`);
    let answer;
    while ((answer = await post(file, item)).status === 401) await askForToken();
    if (answer.status !== 202) throw new Error(answer.response?.detail ?? answer.statusText);
    Object.assign(item, answer.response, { sent: 0 });
    follow();
  } catch (error) {
    Object.assign(item, { state: "failed", error: error.message });
  }
  draw();
}

function follow() {
  polling ??= setTimeout(async () => {
    const followed = items.filter((item) => item.id && isOpen(item));
    try {
      const known = await (await request(`${root}/api/uploads`)).json();
      const lost = { state: "failed", error: "the server was restarted; add the paper again" };
      for (const item of followed) Object.assign(item, known.find(({ id }) => id === item.id) ?? lost);
      draw();
      if (followed.some((item) => item.state === "done") && !items.some(isOpen)) await showNewPapers();
    } catch (error) {
      complain(error);
    }
    polling = null;
    if (items.some((item) => item.id && isOpen(item))) follow();
  }, POLL_MILLISECONDS);
}

// Not on a page where that would throw away what someone has typed or done.
async function showNewPapers() {
  const busy = "[data-query], [data-sheet], [data-queue], [data-uploads-here], dialog[open], [data-panel] form:not([hidden])";
  if (document.querySelector(busy)) return;
  forget();
  await reloadMain();
  if (shownAddress()) await show(shownAddress());
}

function add(files) {
  for (const file of files) {
    const item = { name: file.name, state: "queued" };
    items.push(item);
    inTurn(() => send(file, item));
  }
  draw();
}

if ("writable" in document.body.dataset) {
  const veil = document.getElementById("drop");
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener("dragleave", (event) => (veil.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    veil.hidden = true;
    add(event.dataTransfer.files);
  });
  on("change", "[data-upload]", (input) => {
    add([...input.files]);
    input.value = "";
  });
  on("click", "#uploads .close", () => {
    items = items.filter(isOpen);
    draw();
  });
  document.addEventListener("leaving", () => corner.prepend(box));
  document.addEventListener("shown", () => document.querySelector("[data-uploads-here]")?.append(box));
  // What has ended stays on the page for adding papers, and follows nobody around.
  if (!document.querySelector("[data-uploads-here]")) items = items.filter(isOpen);
  draw();
  if (items.some(isOpen)) follow();
}
