// Marks each table that is wider than the screen, so that the style sheet can say so.
for (const box of document.querySelectorAll(".wide")) {
  const mark = () => box.parentNode.classList.toggle("cut", box.scrollWidth > box.clientWidth);
  mark();
  addEventListener("resize", mark);
}
