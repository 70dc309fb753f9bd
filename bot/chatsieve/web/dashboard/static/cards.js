const form = document.getElementById("cards");
const all = document.getElementById("all");
const boxes = [...form.querySelectorAll("[name=incident]")];
const topOf = (element) => element.getBoundingClientRect().top;

if (all) {
  all.parentElement.hidden = false;
  form.addEventListener("change", (event) => {
    if (event.target === all) for (const box of boxes) box.checked = all.checked;
    all.checked = boxes.every((box) => box.checked);
  });
}

// The server sends the same cards back. Put them where they were on the screen, to the pixel.
form.addEventListener("submit", ({ submitter }) => {
  if (submitter?.formMethod === "dialog") return;
  const card = submitter?.closest("article");
  const inView = [...form.querySelectorAll("article")].find(
    (each) => each.getBoundingClientRect().bottom > 0,
  );
  const anchor = card ? (submitter.id ? submitter : card) : inView;
  if (anchor) sessionStorage.setItem("place", JSON.stringify([anchor.id, topOf(anchor)]));
});

const [id, offset] = JSON.parse(sessionStorage.getItem("place")) ?? [];
const anchor = document.getElementById(id);
const focused = form.querySelector("[autofocus]");
sessionStorage.removeItem("place");
if (anchor && focused) {
  focused.focus({ preventScroll: true });
  scrollBy(0, topOf(anchor) - offset);
  // An answer about the ticked cards may be far from the screen, so it floats at the nearer edge.
  const answer = form.querySelector(".answer");
  const { top, bottom } = answer.getBoundingClientRect();
  if (top < 0) answer.classList.add("floating");
  else if (bottom > innerHeight) answer.classList.add("floating", "below");
  const settle = () => answer.classList.remove("floating");
  for (const name of ["wheel", "touchmove", "change", "keyup"]) addEventListener(name, settle);
  const restored = scrollY;
  addEventListener("scroll", () => Math.abs(scrollY - restored) > 50 && settle());
}
