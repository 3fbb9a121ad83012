// Every page works without this script. It adds live figures, local times, the preview and signing in from a link.

const refreshEvery = 2000;
const timeFormat = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});
const countryNames = new Intl.DisplayNames("en", { type: "region" });

function localize(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = timeFormat.format(new Date(time.dateTime));
  }
  for (const country of root.querySelectorAll("[data-country]")) {
    const code = country.dataset.country;
    if (code.length === 2) country.textContent = country.textContent.replace(code, countryNames.of(code));
  }
  return root;
}

// patch changes only what differs, so that focus and selections survive a refresh.
// A link or form that now leads elsewhere is replaced, lest a key press meant for the old one land on it.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const target = (element) => element.getAttribute("href") ?? element.getAttribute("action");
  if (old.nodeType !== Node.ELEMENT_NODE || old.nodeName !== fresh.nodeName || target(old) !== target(fresh)) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const olds = [...old.childNodes], freshes = [...fresh.childNodes];
  freshes.forEach((child, i) => (olds[i] ? patch(olds[i], child) : old.append(child)));
  olds.slice(freshes.length).forEach((child) => child.remove());
}

// twinOf finds a link or button that a refresh has moved.
function twinOf(control) {
  return [...document.querySelectorAll(control.localName)].find((other) => other.isEqualNode(control));
}

// update fetches a page and takes from it the element with this id.
async function update(id, address, options) {
  let answered = false;
  try {
    const response = await fetch(address, { ...options, headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(30000) });
    if (response.redirected || response.status === 404) return location.reload();
    if ((answered = response.ok)) {
      const page = localize(new DOMParser().parseFromString(await response.text(), "text/html"));
      const focused = document.activeElement;
      patch(document.getElementById(id), page.getElementById(id));
      if (!focused.isConnected) twinOf(focused)?.focus({ preventScroll: true });
    }
  } catch {
    answered = false;
  }
  document.getElementById("offline").hidden = answered;
}

async function keepLive() {
  if (!document.hidden) await update("live", location.href);
  setTimeout(keepLive, refreshEvery);
}

function signInFromLink(form) {
  if (!location.hash.startsWith("#token=")) return;
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", location.pathname + location.search);
  form.elements.token.value = decodeURIComponent(token);
  form.submit();
}

// A large file takes a while. A second click does no harm, so the button stays usable.
addEventListener("submit", (event) => event.submitter?.classList.add("busy"));
addEventListener("pageshow", () => document.querySelector(".busy")?.classList.remove("busy"));

for (const input of document.querySelectorAll("input[data-limit]")) {
  input.addEventListener("change", () => {
    input.setCustomValidity(input.files[0]?.size > input.dataset.limit ? input.dataset.tooLarge : "");
    input.reportValidity();
  });
}

localize(document);
if (document.getElementById("live")) setTimeout(keepLive, refreshEvery);
if (document.forms.login) {
  signInFromLink(document.forms.login);
  addEventListener("hashchange", () => signInFromLink(document.forms.login));
}
if (document.forms.compose) (await import("./compose.js")).compose(document.forms.compose, update);
