import { MAX_LINE_LENGTH } from '../capped-log.ts';

/** Turns the bytes of one stream into whole lines, wherever its writes happen to be split. */
export class OutputLines {
  readonly #decoder: InstanceType<typeof TextDecoder>;
  readonly #write: (lines: string) => void;
  #unfinished = '';

  constructor(encoding: string, write: (lines: string) => void) {
    this.#decoder = new TextDecoder(encoding);
    this.#write = write;
  }

  push(bytes: Uint8Array): void {
    const text = this.#unfinished + this.#decoder.decode(bytes, { stream: true });
    const lastBreak = text.lastIndexOf('\n');
    if (lastBreak >= 0) this.#write(text.slice(0, text[lastBreak - 1] === '\r' ? lastBreak - 1 : lastBreak));
    this.#unfinished = text.slice(lastBreak + 1);
    if (this.#unfinished.length > MAX_LINE_LENGTH) this.#flush();
  }

  end(): void {
    this.#unfinished += this.#decoder.decode();
    if (this.#unfinished !== '') this.#flush();
  }

  #flush(): void {
    this.#write(this.#unfinished);
    this.#unfinished = '';
  }
}
