// Runs on every input event of an explorer's form: show the frame that matches its controls.
const inputs = [...this.querySelectorAll("input")];
const key = inputs.map((input) => (input.type === "checkbox" ? +input.checked : input.value)).join();
for (const input of inputs.filter((input) => input.type === "range")) {
  const text = JSON.parse(input.dataset.values)[input.value];
  input.setAttribute("aria-valuetext", text);
  input.nextElementSibling.textContent = text;
}
for (const frame of this.querySelectorAll("img")) {
  frame.style.display = frame.dataset.key === key ? "" : "none";
  if (frame.dataset.key === key) this.querySelector("[role=status]").textContent = frame.alt;
}
