// Turns the pages of `lesson_data.py`, as `Course` does in the app. It follows `player.js`.
const { lesson } = unpacked
const replies = recall(`replies ${lesson.file}`) ?? {}
let number = 0
let variant = []
let picks = []

const pages = () => lesson.pages[variant.join(".")]
const replyKey = (at) => `${at}?${variant.join(".")}`
const stateAfter = (question, gone) => question.states[gone.toSorted((a, b) => a - b).join(" ")]
const asText = (words) => Object.assign(document.createElement("i"), { textContent: words }).innerHTML

// An order so far in words, and its width.
function measure(question, order) {
  const widths = order.map((v, at) => stateAfter(question, order.slice(0, at)).neighbours[v])
  const words = order.map((v, at) => `${question.names[v]}\u00a0(${widths[at]})`).join(", ")
  return { words, width: Math.max(...widths) }
}

// Whether a reply is right, and the reply as HTML. Null if it is no reply to this question.
function mark(question, reply) {
  if (!question || !reply) return null
  if (question.options) {
    const html = question.options[reply - 1]
    return html === undefined ? null : { right: question.right.includes(+reply), html }
  }
  if (!question.states) return { right: question.least <= +reply && +reply <= question.most, html: asText(reply) }
  const order = reply.split(" ")
  if (`${order.toSorted()}` !== `${Object.keys(question.names).sort()}`) return null
  const { words, width } = measure(question, order)
  return { right: width <= question.width, html: asText(`${words}: width ${width}`) }
}

function draw(step, isNew) {
  const { question } = pages()[number]
  const state = question?.states ? stateAfter(question, picks) : pages()[number]
  const marked = mark(pages()[number - 1]?.question, replies[replyKey(number - 1)])
  const scrolled = byId("text").querySelector(".body")?.scrollTop ?? 0
  rewrite(byId("text"), markup(state[marked ? (marked.right ? "right" : "wrong") : "text"]))
  byId("text").querySelector(".body").scrollTop = scrolled
  const slot = byId("text").querySelector("[data-reply]")
  if (slot) slot.innerHTML = marked ? marked.html : asText(measure(question, picks).words)
  fill(document.querySelector("main"), state.layout)
  byId("playback").hidden = Boolean(question)
  open(runs[state.run], step ?? state.step, isNew)
}

function turn(to, step, isNew = true) {
  const before = number
  number = Math.min(Math.max(to, 0), pages().length - 1)
  picks = []
  draw(step, isNew)
  if (number !== before) byId("text").querySelector("[data-into-view]").scrollIntoView({ block: "nearest" })
}

function reply(text) {
  if (!mark(pages()[number].question, text)) return
  replies[replyKey(number)] = text
  remember(`replies ${lesson.file}`, replies)
  const replied = (at) => Object.keys(replies).some((key) => key.startsWith(`${at}?`))
  remember(`done ${lesson.file}`, pages().every(({ question }, at) => !question || replied(at)))
  turn(number + 1)
}

// Whether the open question takes a press on this variable as its reply.
function picked(variable) {
  const { question } = pages()[number]
  if (question?.by?.[variable]) reply(`${question.by[variable]}`)
  else if (!question?.states) return false
  else if (variable in question.names && !picks.includes(variable)) {
    picks.push(variable)
    draw()
  }
  return true
}

const actions = {
  contents: () => location.assign("index.html"),
  lesson: (rank) => location.assign(lesson.files[rank]),
  page: (to) => turn(+to),
  switch(value) {
    const [which, rank] = value.split(" ")
    variant[which] = +rank
    turn(number)
  },
  reply,
  pick: picked,
  undo: () => (picks.pop(), draw()),
  check: () => reply(picks.join(" ")),
}
// On a click, not a press: the page that a tap opens must not get that tap's click as well.
byId("text").addEventListener("click", ({ target }) => {
  const { do: action, value } = target.closest("[data-do]:enabled")?.dataset ?? {}
  actions[action]?.(value)
})
byId("text").addEventListener("submit", (event) => {
  event.preventDefault()
  reply(new FormData(event.target).get("entry"))
})
listenForKeys(link, (key, event) => {
  const target = byId("text").querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)
  if (!target || event.repeat) return
  event.preventDefault()
  target.click()
})

start({
  picked,
  place() {
    const { question, step } = pages()[number]
    const keys = { page: number + 1 }
    lesson.switches.forEach(({ name, labels, first }, at) => variant[at] !== first && (keys[name] = labels[variant[at]]))
    return question || run.steps[rank] === step ? keys : { ...keys, step: run.steps[rank] }
  },
  visit(keys) {
    variant = lesson.switches.map(({ name, labels, first }) => (labels.includes(keys.get(name)) ? labels.indexOf(keys.get(name)) : first))
    turn((whole(keys.get("page")) ?? 1) - 1, whole(keys.get("step")), false)
  },
})
