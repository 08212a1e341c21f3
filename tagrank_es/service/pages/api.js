// Requests to the service. Addresses are relative, so that the pages work under a proxy's prefix.

const KEY = "tagrank-key";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const key = () => sessionStorage.getItem(KEY);
export const setKey = (value) => sessionStorage.setItem(KEY, value);

/** What /v1/about says of the service, once main.js has asked. */
export const service = {};

export async function request(address, { method, signal } = {}) {
  const headers = key() ? { authorization: `Bearer ${key()}` } : {};
  const response = await fetch(address, { method, headers, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Refusal(0, "the service does not answer");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: `the service answered ${response.status}` }));
  throw new Refusal(response.status, problem.error);
}

/** An answer that comes after `signal` was aborted is dropped, so it never replaces a newer one. */
export async function send(method, operation, query, signal) {
  const response = await request(`v1/${operation}?${new URLSearchParams(query)}`, { method, signal });
  const answer = await response.json();
  signal?.throwIfAborted();
  return answer;
}

export const get = (operation, query, signal) => send("GET", operation, query, signal);
