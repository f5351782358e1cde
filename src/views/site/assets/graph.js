// Zooms and pans the lineage graph, and highlights a node's edges. Without it, the graph still scrolls and links.
addEventListener("DOMContentLoaded", () => {
  const canvas = document.querySelector(".canvas");
  if (!canvas) return;
  const MIN_READABLE_SCALE = 0.7;
  const svg = canvas.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  let scale = 1;

  /** Keeps the middle of the view where it is. */
  const zoom = (wanted) => {
    const factor = Math.min(Math.max(wanted, 0.01), 3) / scale;
    const [x, y] = [canvas.clientWidth / 2, canvas.clientHeight / 2];
    const [left, top] = [(canvas.scrollLeft + x) * factor - x, (canvas.scrollTop + y) * factor - y];
    scale *= factor;
    svg.setAttribute("width", Math.floor(width * scale));
    svg.setAttribute("height", Math.floor(height * scale));
    canvas.scrollTo(left, top);
  };
  const scaleToFit = () =>
    Math.min(1, canvas.clientWidth / width, Number.parseFloat(getComputedStyle(canvas).maxHeight) / height);
  for (const button of document.querySelectorAll("[data-zoom]"))
    button.addEventListener("click", () =>
      zoom({ in: scale * 1.4, out: scale / 1.4, fit: scaleToFit() }[button.dataset.zoom]),
    );

  canvas.addEventListener("pointermove", ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType === "mouse" && buttons === 1) canvas.scrollBy(-movementX, -movementY);
  });

  const highlightEdges = (node) => {
    for (const edge of svg.querySelectorAll(".edge"))
      edge.classList.toggle("near", [edge.dataset.from, edge.dataset.to].includes(node?.id));
  };
  const chosen =
    document.getElementById(location.hash.slice(1))?.closest(".node") ?? svg.querySelector("[aria-current]");
  for (const type of ["pointerover", "focusin"])
    canvas.addEventListener(type, ({ target }) => highlightEdges(target.closest(".node") ?? chosen));
  highlightEdges(chosen);

  zoom(Math.max(Math.min(1, canvas.clientWidth / width), MIN_READABLE_SCALE));
  const centre = () => {
    const box = (chosen ?? svg.querySelector(".node")).getBBox();
    canvas.scrollTo((box.x + box.width / 2) * scale - canvas.clientWidth / 2, box.y * scale - canvas.clientHeight / 2);
  };
  centre();
  // Centre again after the browser scrolls to the node in the URL, because that leaves the node at the edge.
  addEventListener("load", () => requestAnimationFrame(centre));
});
