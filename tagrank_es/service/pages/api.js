// Requests to the service. Addresses are relative, so that the page works under a proxy's prefix.

const KEY = "tagrank-key";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key);

export async function request(address, signal) {
  const headers = hasKey() ? { authorization: `Bearer ${sessionStorage.getItem(KEY)}` } : {};
  const response = await fetch(address, { headers, signal }).catch(() => {
    throw new Refusal(0, "the service does not answer");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: `the service answered ${response.status}` }));
  throw new Refusal(response.status, problem.error);
}

export async function get(operation, query, signal) {
  return (await request(`v1/${operation}?${new URLSearchParams(query)}`, signal)).json();
}
