const PIECE_BYTES = 2e6

function base64(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader()
    reader.onloadend = () => resolve(reader.result?.split(",")[1] ?? "")
    reader.readAsDataURL(blob)
  })
}

function save(name, content) {
  const text = atob(content)
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i))
  const href = URL.createObjectURL(new Blob([bytes]))
  Object.assign(document.createElement("a"), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60000)
}

export function render({ model, el }) {
  el.innerHTML = `<div class=controls><button popovertarget=menu></button></div>${model.html}<input type=file hidden>`
  const [opener, menu, chooser] = ["[popovertarget]", "#menu", "input"].map((s) => el.querySelector(s))
  const label = () => (opener.textContent = model.busy ? "Preparing…" : "File")
  model.on("busy", label)
  label()

  menu.addEventListener("click", (event) => {
    const target = event.target.closest("button")
    if (!target) return
    menu.hidePopover()
    const { extension, figure = "" } = target.dataset
    if (extension) model.send_msg({ extension, figure })
    else chooser.click()
  })

  let file = null
  const upload = async (start) => {
    const { name, size } = file
    const piece = size > model.most_bytes ? "" : await base64(file.slice(start, start + PIECE_BYTES))
    // A file that cannot be read ends here, and the server refuses it as cut short.
    model.send_msg({ name, size: piece || size > model.most_bytes ? size : start, start, piece })
  }
  chooser.addEventListener("change", () => {
    file = chooser.files[0]
    chooser.value = ""
    if (file) upload(0)
  })
  model.on("msg:custom", (data) => ("next" in data ? upload(data.next) : save(data.name, data.content)))
}
