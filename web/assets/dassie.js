// Keeps live pages fresh, and uploads files. The server renders everything.

const REFRESH_MS = 1500;

/**
 * Replaces the content with the server's, and keeps the keyboard's place.
 * @param {HTMLElement} main
 */
async function refresh(main) {
  const text = await (await fetch(location.href)).text();
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
  if (!fresh) throw new Error(text);
  if (fresh.innerHTML === main.innerHTML && fresh.dataset.live === main.dataset.live) return;
  const focused = main.querySelector("a:focus")?.getAttribute("href");
  main.replaceChildren(...fresh.childNodes);
  main.dataset.live = fresh.dataset.live;
  for (const link of main.querySelectorAll("a:not([tabindex])")) {
    if (link instanceof HTMLElement && link.getAttribute("href") === focused) {
      link.focus({ preventScroll: true });
    }
  }
}

/** @param {HTMLElement} main */
async function keepFresh(main) {
  while (main.dataset.live === "true") {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    // Refreshing would drop what the reader has selected.
    if (document.hidden || getSelection()?.toString()) continue;
    try {
      await refresh(main);
      main.classList.remove("stale");
    } catch {
      main.classList.add("stale");
    }
  }
}

/**
 * Sends a file through WebHDFS. Only XMLHttpRequest reports an upload's progress.
 * @param {File} file
 * @param {string} url
 * @param {HTMLElement} state
 * @returns {Promise<{exception: string, message: string} | undefined>} the refusal, if any
 */
function send(file, url, state) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => {
      state.textContent = `${file.name}: ${Math.floor((100 * loaded) / total)}%`;
    };
    request.onloadend = () => {
      const broken = { exception: "", message: "the upload broke off" };
      resolve(request.status === 201 ? undefined : (request.response?.RemoteException ?? broken));
    };
    request.send(file);
  });
}

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} state
 */
async function upload(input, state) {
  const files = [...(input.files ?? [])];
  // Choosing the same file again then counts as a change.
  input.value = "";
  for (const file of files) {
    const url = `${input.dataset.directory}${encodeURIComponent(file.name)}?op=CREATE&data=true`;
    let refusal = await send(file, url, state);
    if (refusal?.exception === "FileAlreadyExistsException") {
      if (!confirm(`Replace ${file.name}?`)) continue;
      refusal = await send(file, `${url}&overwrite=true`, state);
    }
    if (refusal) {
      state.textContent = `Cannot upload ${file.name}: ${refusal.message}`;
      return;
    }
  }
  location.reload();
}

const main = document.querySelector("main");
if (main) keepFresh(main);
// The upload button may come with a refresh.
document.addEventListener("change", ({ target }) => {
  const state = document.getElementById("upload-state");
  if (target instanceof HTMLInputElement && state) upload(target, state);
});
