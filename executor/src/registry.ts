import type { Perform } from './execution.ts';
import { type Handler, type HandlerDefinition, type Logger, messageOf, type Run } from './handler.ts';
import { marksOf } from './job-decorator.ts';
import { readParameter } from './parameter.ts';

const MAX_NAME_LENGTH = 255;

type Definition = HandlerDefinition<unknown>;
type Lifecycle = Pick<Definition, 'init' | 'destroy'>;

/** An executor's handlers, by name. */
export class Registry {
  readonly definitions = new Map<string, Definition>();
  readonly #performers = new Map<string, Perform>();
  readonly #lifecycles: Lifecycle[] = [];
  readonly #initialised: Lifecycle[] = [];
  #sealed = false;

  add<Param>(name: string, handler: Handler<Param> | HandlerDefinition<Param>): void {
    if (this.#sealed) throw new Error(`The handler "${name}" came too late: add handlers before start().`);
    if (typeof name !== 'string' || name === '' || name !== name.trim() || name.length > MAX_NAME_LENGTH) {
      const rule = `1 to ${MAX_NAME_LENGTH} characters, with no space at either end`;
      throw new TypeError(`A handler's name must be ${rule}, not ${JSON.stringify(name)}.`);
    }
    if (this.definitions.has(name)) throw new Error(`There are two handlers named "${name}".`);
    const definition = (typeof handler === 'function' ? { run: handler } : handler) as Definition;
    if (typeof definition?.run !== 'function') {
      throw new TypeError(`The handler "${name}" must be a function, or an object with a run function.`);
    }
    this.definitions.set(name, definition);
    this.#performers.set(name, performerOf(definition));
    this.#lifecycles.push(definition);
  }

  /** Adds the methods marked with `@job`, or, if there are none, all that the object offers. */
  addAll(holder: object): void {
    const members = holder as Record<string | symbol, unknown>;
    const marks = marksOf(holder);
    const found = marks.length > 0 ? marks : offeredKeys(members).map((key) => ({ key, name: key, options: {} }));
    if (found.length === 0) throw new TypeError('register() found no handler in the object. Is it an instance?');
    const { init, destroy } = members;
    this.#lifecycles.push({
      init: () => typeof init === 'function' && init.call(holder),
      destroy: () => typeof destroy === 'function' && destroy.call(holder),
    });
    for (const { key, name, options } of found) {
      const member = members[key];
      this.add(name, typeof member === 'function' ? { ...options, run: member.bind(holder) } : (member as Definition));
    }
  }

  find(name: string): Perform | undefined {
    return this.#performers.get(name);
  }

  async init(): Promise<void> {
    this.#sealed = true;
    for (const lifecycle of this.#lifecycles) {
      await lifecycle.init?.();
      this.#initialised.push(lifecycle);
    }
  }

  /** Undoes `init`, last first, as far as it got. */
  async destroy(logger: Logger): Promise<void> {
    for (const lifecycle of this.#initialised.splice(0).reverse()) {
      try {
        await lifecycle.destroy?.();
      } catch (error) {
        logger.error(`A handler's destroy() failed: ${messageOf(error)}`);
      }
    }
  }
}

function offeredKeys(holder: Record<string, unknown>): string[] {
  const keys = new Set<string>();
  const plain = [null, Object.prototype].includes(Object.getPrototypeOf(holder));
  // An instance's own fields are its state and its collaborators, so only its class's methods count.
  let level = plain ? holder : Object.getPrototypeOf(holder);
  for (; level && level !== Object.prototype && level !== Function.prototype; level = Object.getPrototypeOf(level)) {
    for (const [key, { value, enumerable, get }] of Object.entries(Object.getOwnPropertyDescriptors(level))) {
      // Compiled modules export through getters.
      const member = get && enumerable ? holder[key] : value;
      const isHandler = typeof member === 'function' || typeof member?.run === 'function';
      if (isHandler && !/^(constructor$|init$|destroy$|_)/.test(key)) keys.add(key);
    }
  }
  return [...keys];
}

function performerOf(definition: Definition): Perform {
  const schema = definition.param;
  if (!schema) return (run) => definition.run(run);
  return async (run) => {
    const param = await readParameter(schema, run.param);
    return definition.run(Object.assign(run, { param }) as Run<unknown>);
  };
}
