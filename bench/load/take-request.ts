export interface Request {
  readonly path: string;
  readonly body: string;
  /** The bytes that follow it. */
  readonly rest: Buffer;
}

/** Takes one whole HTTP request off the front of `bytes`, or returns nothing if more must arrive. */
export function takeRequest(bytes: Buffer): Request | undefined {
  const headEnd = bytes.indexOf('\r\n\r\n');
  if (headEnd < 0) return undefined;
  const head = bytes.toString('latin1', 0, headEnd);
  const path = head.split(' ', 2)[1] ?? '';
  let at = headEnd + 4;
  if (!/^transfer-encoding: *chunked/im.test(head)) {
    const end = at + Number(/^content-length: *(\d+)/im.exec(head)?.[1] ?? 0);
    return bytes.length < end ? undefined : { path, body: bytes.toString('utf8', at, end), rest: bytes.subarray(end) };
  }
  for (const chunks: Buffer[] = []; ; ) {
    const lineEnd = bytes.indexOf('\r\n', at);
    if (lineEnd < 0) return undefined;
    const size = Number.parseInt(bytes.toString('latin1', at, lineEnd), 16);
    at = lineEnd + 2 + size + 2;
    if (bytes.length < at) return undefined;
    if (size === 0) return { path, body: Buffer.concat(chunks).toString(), rest: bytes.subarray(at) };
    chunks.push(bytes.subarray(lineEnd + 2, at - 2));
  }
}
