// Without case, accents, spaces or hyphens, so that "ibound" and "holder" find their terms.
const plain = (text) => text.normalize("NFD").replace(/[\p{M}\p{P}\s]/gu, "").toLowerCase()

export function render({ model, el }) {
  el.innerHTML = model.html
  const dialog = el.querySelector("dialog")
  const search = el.querySelector("input")
  const entries = [...el.querySelectorAll("[data-entry]")]

  const filter = () => {
    const wanted = plain(search.value)
    for (const entry of entries) {
      // A plural finds its singular, and the term itself comes before those that mention it.
      entry.hidden = !plain(entry.textContent).includes(wanted.replace(/(?<=...)s$/, ""))
      entry.style.order = plain(entry.dataset.entry).includes(wanted) ? 0 : 1
    }
    el.querySelector(".aside").hidden = entries.some((entry) => !entry.hidden)
  }
  const open = (term) => {
    search.value = ""
    filter()
    dialog.showModal()
    for (const entry of entries) entry.classList.toggle("asked", entry.dataset.entry === term)
    ;(el.querySelector(".asked") ?? entries[0]).scrollIntoView({ block: "center" })
  }
  search.oninput = filter
  el.querySelector(".open").onclick = () => open()
  el.querySelector(".close").onclick = () => dialog.close()
  dialog.onclick = (event) => event.target === dialog && dialog.close()

  const onHelp = (event) => open(event.detail)
  document.addEventListener("bucketscope:help", onHelp)
  model.on("remove", () => document.removeEventListener("bucketscope:help", onHelp))
}
