// The query page: runs SPARQL, and shows the answer as a table or as Turtle.

import { complain, counted, element, failure, on, request, root, sentence } from "./dom.js";

const MAX_ROWS = 1000;
const ONTOLOGY = "https://w3id.org/leaderboard-kg/ontology#";
const NUMBER = /#(decimal|integer|double|float)$/;
const ROW_FILES = { csv: "CSV", json: "JSON", xml: "XML" };
const GRAPH_FILES = { turtle: "Turtle", ntriples: "N-Triples", jsonld: "JSON-LD" };
const SUFFIXES = { turtle: "ttl", ntriples: "nt" };

let running;

async function ask(form, query, options = {}) {
  const body = new URLSearchParams({ query, format: options.format ?? "" });
  const response = await request(form.action, { method: "POST", body, signal: options.signal });
  if (!response.ok) throw await failure(response);
  return response;
}

function cell(term, base) {
  if (term?.type === "uri" && term.value.startsWith(base)) {
    const id = term.value.slice(base.length);
    return element("td", {}, element("a", { href: `${root}/${id.replace(/^\/+/, "")}` }, id || base));
  }
  const text = term?.type === "uri" ? term.value.replace(ONTOLOGY, "kg:") : term?.value;
  const className = NUMBER.test(term?.datatype) ? "number" : "";
  return element("td", { className }, typeof text === "object" ? JSON.stringify(text) : (text ?? ""));
}

function table({ head, results }, base) {
  const rows = results.bindings.slice(0, MAX_ROWS);
  const header = head.vars.map((name) => {
    return element("th", { className: NUMBER.test(rows[0]?.[name]?.datatype) ? "number" : "" }, name);
  });
  const lines = rows.map((row) => element("tr", {}, ...head.vars.map((name) => cell(row[name], base))));
  const top = element("thead", {}, element("tr", {}, ...header));
  return element("table", { className: "rows" }, top, element("tbody", {}, ...lines));
}

// The protocol's CSV is exact. This one is for spreadsheets, which would run "=..." as a formula.
function spreadsheet({ head, results }) {
  function quoted(text = "") {
    const isFormula = /^\s*[-=+@]|^[\t\r]/.test(text) && !/^-?[\d.]+$/.test(text);
    return `"${isFormula ? "'" : ""}${String(text).replaceAll('"', '""')}"`;
  }
  const rows = results.bindings.map((row) => head.vars.map((name) => quoted(row[name]?.value)));
  return new Blob([head.vars, ...rows].map((row) => `${row.join(",")}\r\n`));
}

function downloads(form, query, files, answer) {
  return Object.entries(files).map(([format, name]) => {
    async function save() {
      const file = format === "csv" ? spreadsheet(answer) : await (await ask(form, query, { format })).blob();
      const href = URL.createObjectURL(file);
      element("a", { href, download: `answer.${SUFFIXES[format] ?? format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    }
    const onclick = () => save().catch(complain);
    return element("button", { type: "button", className: "small", onclick }, name);
  });
}

on("submit", "[data-query]", async (form, event) => {
  event.preventDefault();
  const query = form.elements.query.value;
  const [status, files] = form.querySelectorAll("[role=status], [data-downloads]");
  const place = document.querySelector("[data-answer]");
  const started = performance.now();
  running?.abort();
  running = new AbortController();
  status.textContent = "Running…";
  files.replaceChildren();
  history.replaceState(null, "", `?${new URLSearchParams({ query })}`);
  try {
    const response = await ask(form, query, { signal: running.signal });
    const isGraph = !response.headers.get("Content-Type").includes("json");
    const answer = await (isGraph ? response.text() : response.json());
    const count = answer.results?.bindings.length;
    const rows = count === undefined ? "Done" : counted(count, "row");
    const cut = count > MAX_ROWS ? `; the first ${counted(MAX_ROWS, "row")} are shown` : "";
    status.textContent = `${rows} in ${((performance.now() - started) / 1000).toFixed(1)} s${cut}`;
    const text = () => element("pre", {}, isGraph ? answer.slice(0, 200000) : String(answer.boolean));
    place.replaceChildren(answer.results ? table(answer, form.dataset.base) : text());
    files.append(...downloads(form, query, isGraph ? GRAPH_FILES : answer.results ? ROW_FILES : {}, answer));
  } catch (error) {
    if (error.name === "AbortError") return;
    status.textContent = "";
    place.replaceChildren(element("p", { className: "problem", role: "alert" }, sentence(error.message)));
  }
});

on("keydown", "[data-query]", (form, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
