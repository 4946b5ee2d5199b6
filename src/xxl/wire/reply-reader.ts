import { HTTPParser } from 'http-parser-js';
import { type Answer, type NoAnswer, readAnswer } from './answers.ts';

export interface Reply {
  readonly kind: 'reply';
  readonly answer: Answer;
  /** Whether the connection may carry another request. */
  readonly reusable: boolean;
}

export type ReadAnswer = (status: number, body: Buffer) => Answer;

const readJson: ReadAnswer = (status, body) => readAnswer(status, body.toString());

const MAX_REMEMBERED_BYTES = 512;
/** Allowed on top of the limit on a body, for headers and chunk sizes. */
const FRAMING_BYTES = 64 * 1024;

/** Turns the bytes of one connection into replies, one for each request. */
export class ReplyReader {
  readonly #readAnswer: ReadAnswer;
  /** Present while a reply is partly read. */
  #parse: ReplyParse | null = null;
  #lastBytes = Buffer.alloc(0);
  #lastReply: Reply | null = null;

  constructor(read = readJson) {
    this.#readAnswer = read;
  }

  /** Takes the first `length` bytes of `buffer`, which may be overwritten afterwards. Null means that more is due. */
  read(buffer: Buffer, length: number, limit: number): Reply | NoAnswer | null {
    const opening = this.#parse === null;
    // An executor accepts every run with the same bytes, so nearly all replies need no parsing.
    if (opening && length === this.#lastBytes.length && this.#lastBytes.compare(buffer, 0, length) === 0) {
      return this.#lastReply;
    }
    const bytes = Buffer.from(buffer.subarray(0, length));
    this.#parse ??= new ReplyParse(limit, this.#readAnswer);
    const result = this.#parse.add(bytes);
    if (result === null) return null;
    this.#parse = null;
    if (opening && result.kind === 'reply' && length <= MAX_REMEMBERED_BYTES) {
      this.#lastBytes = bytes;
      this.#lastReply = result;
    }
    return result;
  }

  /** The reply that the end of the connection completes, if there is one. */
  end(): Reply | null {
    return this.#parse?.end() ?? null;
  }
}

class ReplyParse {
  readonly #parser = new HTTPParser(HTTPParser.RESPONSE);
  readonly #body: Buffer[] = [];
  readonly #limit: number;
  #received = 0;
  #status = 0;
  #reusable = false;
  #answer: Answer | null = null;

  constructor(limit: number, read: ReadAnswer) {
    this.#limit = limit;
    this.#parser[HTTPParser.kOnHeadersComplete] = ({ statusCode, shouldKeepAlive, headers }): void => {
      // The parser would loop for ever on a negative length.
      const length = headers.find((_, at) => at % 2 === 1 && headers[at - 1]?.toLowerCase() === 'content-length');
      if (length !== undefined && !/^\d+$/.test(length)) throw new Error('invalid Content-Length');
      this.#status = statusCode;
      this.#reusable = shouldKeepAlive && this.#answer === null;
    };
    this.#parser[HTTPParser.kOnBody] = (chunk, _start, length): void => {
      if (!(length > 0)) throw new Error('invalid chunk size');
      this.#body.push(chunk);
    };
    this.#parser[HTTPParser.kOnMessageComplete] = (): void => {
      const interim = this.#status < 200;
      if (!interim) this.#answer ??= read(this.#status, Buffer.concat(this.#body));
    };
  }

  add(bytes: Buffer): Reply | NoAnswer | null {
    this.#received += bytes.length;
    if (this.#received > this.#limit + FRAMING_BYTES) {
      return { kind: 'oversized', message: `The executor's reply is over the limit of ${this.#limit} bytes` };
    }
    try {
      const parsed = this.#parser.execute(bytes);
      if (parsed instanceof Error) throw parsed;
    } catch (error) {
      if (this.#answer !== null) return this.#reply(false);
      return { kind: 'unanswered', message: `The reply is not valid HTTP (${(error as Error).message})` };
    }
    return this.#reply(this.#reusable);
  }

  end(): Reply | null {
    this.#parser.finish();
    return this.#reply(false);
  }

  #reply(reusable: boolean): Reply | null {
    return this.#answer && { kind: 'reply', answer: this.#answer, reusable };
  }
}
