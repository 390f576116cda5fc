// Calling the API, for both pages.

export class Problem extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export async function request(method, path, { body, headers, signal } = {}) {
  const options = { method, signal, headers: { ...(body && { "Content-Type": "application/json" }), ...headers } };
  const response = await fetch(path, { ...options, body: body && JSON.stringify(body) }).catch(() => {
    throw new Problem(0, "offline", "The server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ code: "unavailable", message: "The server is not available." }));
  throw new Problem(response.status, problem.code, problem.message);
}

export async function call(...given) {
  const response = await request(...given);
  return response.status === 204 ? null : response.json();
}

// EventSource cannot send a header, and a token must stay out of addresses.
export async function* events(path, options) {
  const reader = (await request("GET", path, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const field = (name) => block.split("\n").find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
      if (field("data")) yield [field("event"), JSON.parse(field("data"))];
    }
  }
}
