// Calls to `reins serve`.

import { say } from "../shared/words.js";

const TOKEN = new URLSearchParams(location.search).get("token") ?? "";

/** The server's refusal: its cause and the next step. */
export class ServerError extends Error {
  /**
   * @param {number} status
   * @param {{cause: string, help: string}} refusal
   */
  constructor(status, { cause, help }) {
    super(`${cause[0].toUpperCase()}${cause.slice(1)}\n${help}`);
    /** What was to be changed is no longer as the page saw it. */
    this.isConflict = status === 409;
  }
}

/**
 * Gets `path`, or with a `body` posts to it.
 * @type {(path: string, query: Record<string, string>, body?: object) => Promise<Response>}
 */
async function request(path, query, body) {
  const given = new URLSearchParams({
    ...query,
    token: TOKEN,
    lang: document.documentElement.lang,
  });
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}?${given}`, options).catch(() => {
    throw new Error(say("reins serve does not answer. Start it again, and open its new address."));
  });
  if (!response.ok) throw new ServerError(response.status, await response.json());
  return response;
}

/** @type {(path: string, query?: Record<string, string>, body?: object) => Promise<any>} */
export async function callServer(path, query = {}, body = undefined) {
  return (await request(path, query, body)).json();
}

/**
 * The elements of some HTML from the server's own templates, which escape all that they are given.
 * @type {(html: string) => Node[]}
 */
export function fromTemplate(html) {
  return [...new DOMParser().parseFromString(html, "text/html").body.childNodes];
}

/** @type {ItemStore} */
export const serverStore = {
  find: (query) => callServer("items", query),
  attachment: async (key, { hash }) => (await request("attachment", { key, hash })).blob(),
};
