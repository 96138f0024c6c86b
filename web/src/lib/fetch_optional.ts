/** Object stores answer 403 for what they lack. */
const ABSENT = [403, 404, 410];

/** A file that the host may lack. Throws if the host does not say whether it has it. */
export async function fetchOptional(url: URL | string, init: RequestInit) {
  const response = await fetch(url, init);
  if (ABSENT.includes(response.status)) return undefined;
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
  // Some hosts answer for a missing file with a page.
  return response.headers.get("Content-Type")?.startsWith("text/html") ? undefined : response;
}
