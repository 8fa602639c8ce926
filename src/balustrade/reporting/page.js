// A table that is wider than the screen is stacked: each row becomes its names, and then each value
// under its column's heading. Scrolling would hide the names, and cut numbers in two.
for (const box of document.querySelectorAll(".wide")) {
  const fit = () => {
    box.classList.remove("stacked");
    box.classList.toggle("stacked", box.scrollWidth > box.clientWidth);
  };
  fit();
  let width = innerWidth; // a phone's height changes as it scrolls
  addEventListener("resize", () => {
    if (width !== innerWidth) fit();
    width = innerWidth;
  });
}
