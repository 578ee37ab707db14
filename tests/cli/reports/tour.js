// Uses the page as a reader would, and returns what it shows. `junit` holds the JUnit file.

await until(() => one("main .readout td"));
const viewer = one("main .viewer");
const control = (name) => viewer.querySelector(`[name=${name}]`);
const canvas = viewer.querySelector("canvas");
const colour = () => [...canvas.getContext("2d").getImageData(canvas.width / 2 + 9, canvas.height / 2 + 9, 1, 1).data].slice(0, 3);
const readout = () => {
  const rows = [...viewer.querySelector("tbody").rows].slice(0, 2);
  const cells = (row) => [2, 4, 6].map((at) => row.cells[at].textContent);
  return [viewer.querySelector("th").textContent, ...rows.map(cells)];
};

const found = {
  heading: one("h2").firstChild.data,
  port: one(".port strong").textContent,
  listing: one(".listing summary").textContent,
  suspect: one(".listing[open] .likeliest")?.textContent,
  worst: readout(),
};

const { left, top, width, height } = canvas.getBoundingClientRect();
canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: left + width * 2.5 / 8, clientY: top + height * 3.5 / 4 }));
found.pointed = readout();

control("flip").click();
found.flipped = [...viewer.querySelectorAll("figcaption")].slice(0, 2).map((caption) => caption.textContent);
set(control("channel"), "2");
set(control("exposure"), "0");
found.blue = colour();
set(control("exposure"), "1");
found.brighter = colour();
set(control("mask"), "coverage");
found.covered = colour();

const suite = new DOMParser().parseFromString(junit, "application/xml");
found.junit = {
  name: suite.querySelector("testcase").getAttribute("name"),
  failure: suite.querySelector("failure").textContent,
};

for (const section of all("main details")) section.open = true;
await until(() => all("main .viewer").length === all("main [data-picture]").length);
found.faults = [
  window.hacked && "a name ran as code",
  (one("img") || suite.querySelector("img")) && "a name became an element",
  suite.querySelector("parsererror") && "the XML is not well formed",
].filter(Boolean);
return found;
