// Ticks the lessons in which the reader has replied to every question.
window.addEventListener("pageshow", () => {
  for (const entry of document.querySelectorAll("a.option")) {
    entry.classList.toggle("done", Boolean(recall(`done ${entry.getAttribute("href")}`)))
  }
})
