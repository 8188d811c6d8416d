// Every page works without this script. Above all, it keeps a page current.

// Changes only what differs, so that focus, ticks, scrolling and opened folds stay.
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) return old.replaceWith(fresh);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  after.forEach((child, index) => (before[index] ? update(before[index], child) : old.append(child)));
  before.slice(after.length).forEach((child) => child.remove());
}

async function follow(live) {
  const lost = document.querySelector(".lost");
  while (live.dataset.every) {
    await new Promise((wake) => setTimeout(wake, 1000 * live.dataset.every));
    if (document.hidden) continue;
    try {
      const reply = await fetch(location.href);
      lost.hidden = reply.status < 500;
      if (!lost.hidden) continue;
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live");
      if (!fresh) return location.reload();
      update(live, fresh);
    } catch {
      lost.hidden = false;
    }
  }
}

const live = document.getElementById("live");
if (live) follow(live);

document.querySelector(".graph [aria-current]")?.closest(".scroll").scrollBy({
  left: document.querySelector(".graph [aria-current]").getBBox().x - innerWidth / 3,
});

document.addEventListener("change", ({ target }) => {
  if (target.matches(".filters select")) target.form.requestSubmit();
  if (target.dataset.limitMib) {
    const isTooLarge = target.files[0]?.size > target.dataset.limitMib * 2 ** 20;
    target.setCustomValidity(isTooLarge ? `A file may be at most ${target.dataset.limitMib} MiB. Split it.` : "");
    target.reportValidity();
  }
});
