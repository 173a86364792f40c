/**
 * Changes the JSON in a body, or in each event of a stream, as text. The SDK's HTTP transports parse and write JSON
 * themselves, so this is the only place to keep a long number whole.
 */
export function withJsonText(response: Response, change: (json: string) => string): Response {
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  const isStream = type.startsWith("text/event-stream");
  if (!response.body || !(isStream || type.startsWith("application/json"))) return response;
  const changed = (text: string) =>
    Buffer.from(isStream ? text.replace(/(?<=(?:^|[\r\n])data:)[^\r\n]+/g, (json) => change(json)) : change(text));
  const decoder = new TextDecoder();
  let held = "";
  const rewriter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      const text = decoder.decode(chunk, { stream: true });
      const end = isStream ? Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 : 0;
      if (end > 0) controller.enqueue(changed(held + text.slice(0, end)));
      held = end > 0 ? text.slice(end) : held + text;
    },
    flush: (controller) => controller.enqueue(changed(held + decoder.decode())),
  });
  const rewritten = new Response(response.body.pipeThrough(rewriter), response);
  rewritten.headers.delete("content-length");
  return rewritten;
}
