// A `fetch` that tells how far it has come: `onprogress({sending, done, total})`, in bytes. It is not for streams.

const LARGE = 2 ** 16;

export const watchedFetch = (onprogress) => async (url, init) => {
  const large = (init.body?.size ?? init.body?.length) > LARGE;
  return large ? upload(url, init, onprogress) : counted(await fetch(url, init), onprogress);
};

function counted(response, onprogress) {
  if (!response.ok || !response.body || [204, 205].includes(response.status)) return response;
  const { headers } = response;
  const total = (!headers.has("content-encoding") && Number(headers.get("content-length"))) || undefined;
  let done = 0;
  const counter = new TransformStream({
    transform(chunk, controller) {
      onprogress({ sending: false, done: (done += chunk.length), total });
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}

/** Only an XMLHttpRequest reports the progress of a request's body. */
const upload = (url, { method, headers, body, signal }, onprogress) =>
  new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const report = (sending) => (event) =>
      onprogress({ sending, done: event.loaded, total: event.total || undefined });
    request.open(method, url);
    request.responseType = "blob";
    headers.forEach((value, name) => request.setRequestHeader(name, value));
    request.upload.onprogress = report(true);
    request.onprogress = report(false);
    request.onerror = request.onabort = () => reject(new TypeError("The transfer broke off"));
    request.onload = () => {
      const { status, statusText, response } = request;
      const lines = [...request.getAllResponseHeaders().matchAll(/^([^:\s]+): (.*)$/gm)];
      const init = { status, statusText, headers: lines.map(([, name, value]) => [name, value]) };
      resolve(new Response(response.size ? response : null, init));
    };
    signal.throwIfAborted();
    signal.addEventListener("abort", () => request.abort());
    request.send(body);
  });
