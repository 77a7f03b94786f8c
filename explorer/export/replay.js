// The exported page of runs. It follows `player.js`.
const menu = byId("runs")
menu.append(...runs.map(({ name }) => new Option(name)))
menu.hidden = runs.length < 2
menu.onchange = () => {
  open(runs[menu.selectedIndex], undefined, true)
  menu.blur()
}

start({
  place: () => ({ ...(menu.hidden ? {} : { run: runs.indexOf(run) + 1 }), step: run.steps[rank] }),
  visit(keys) {
    const chosen = runs[whole(keys.get("run")) - 1] ?? runs[0]
    menu.selectedIndex = runs.indexOf(chosen)
    open(chosen, whole(keys.get("step")))
  },
})
