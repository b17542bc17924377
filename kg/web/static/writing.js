// Requests that write: who sends them, and the token where the server wants one.

import { failure, request, root } from "./dom.js";

// Each tab keeps its own name. A new tab starts with the one that was typed last.
sessionStorage.setItem("reviewer", sessionStorage.getItem("reviewer") ?? localStorage.getItem("reviewer") ?? "");
export const reviewer = () => sessionStorage.getItem("reviewer") || document.body.dataset.reviewer;

export function signAs(name) {
  for (const storage of [sessionStorage, localStorage]) storage.setItem("reviewer", name);
}

export function authorization() {
  const token = localStorage.getItem("token");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

export function askForToken() {
  const dialog = document.getElementById("token");
  const input = dialog.querySelector("input");
  if (input.value) dialog.querySelector("p").textContent = "That token was not right.";
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => {
      if (!dialog.returnValue) return reject(new Error("nothing was saved without the token"));
      localStorage.setItem("token", input.value.trim());
      resolve();
    };
  });
}

async function send(method, path, body) {
  for (;;) {
    const headers = { "Content-Type": "application/json", ...authorization() };
    const response = await request(root + path, { method, headers, body: JSON.stringify(body) });
    if (response.ok) return response.json();
    if (response.status !== 401) throw await failure(response);
    await askForToken();
  }
}

let last = Promise.resolve();
let pending = 0;

// One after another, so that an undo never overtakes its correction.
export function inTurn(work) {
  pending += 1;
  const done = last.then(() => work()).finally(() => (pending -= 1));
  last = done.catch(() => {});
  return done;
}

export const correct = (decision) => send("POST", "/api/corrections", { by: reviewer(), ...decision });
export const removePaper = (id) => send("DELETE", `/api/paper?${new URLSearchParams({ id })}`);
export const takeBack = (id) => send("DELETE", `/api/corrections/${id}`);

addEventListener("beforeunload", (event) => {
  if (pending) event.preventDefault();
});
